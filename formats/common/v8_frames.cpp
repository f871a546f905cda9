#include "formats/common/v8_frames.h"

namespace profkit {

StackId V8Frames::push(StackId caller, Json call_frame, std::uint32_t line) {
  const std::string_view name = call_frame["functionName"].text();
  if (caller == StackId::none && name == "(root)") return caller;
  const std::string_view file = call_frame["url"].text();
  const auto from_one = [&](std::string_view key) {
    return static_cast<std::uint32_t>(call_frame[key].integer_or(-1)) + 1;
  };
  const std::uint32_t first_line = from_one("lineNumber");
  const std::uint32_t first_column = from_one("columnNumber");
  // The document holds each text once, so its address will do.
  const auto [entry, is_new] = frames_.try_emplace({name.data(), file.data(), first_line, first_column, line});
  if (is_new) {
    const FunctionKind kind = !file.empty() || first_line > 0 ? FunctionKind::interpreted
                              : name.starts_with('(')         ? FunctionKind::label
                                                              : FunctionKind::native;
    entry->second = collector_.frame({{name, "", file, kind}, first_line, first_column, line});
  }
  return collector_.stacks.push(caller, entry->second);
}

}  // namespace profkit
