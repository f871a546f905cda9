#include "formats/common/jit_symbol.h"

#include <algorithm>

#include "libanalysis/support/text.h"

namespace profkit {
namespace {

/// Both a name and a path can hold blanks, so this goes by how paths begin.
std::size_t blank_before_place(std::string_view text) {
  std::size_t first = std::string_view::npos;
  for (const std::string_view start : {" /", " file:", " node:", " http"}) first = std::min(first, text.find(start));
  return first != std::string_view::npos ? first : text.rfind(' ');
}

// JS:~total /srv/shop.js:3:15
// LazyCompile:*get length node:internal/util:12
// Script:~ /srv/shop.js:1:1
std::optional<FrameText> read_v8_symbol(std::string_view text) {
  constexpr std::string_view kKinds[] = {"JS", "LazyCompile", "Function", "InterpretedFunction", "Script", "Eval"};
  if (!contains(text, ":")) return std::nullopt;
  const std::string_view kind = take_until(text, ':');
  if (std::find(std::begin(kKinds), std::end(kKinds), kind) == std::end(kKinds) || text.starts_with(':'))
    return std::nullopt;
  constexpr std::string_view kTierMarks = "~^+*'?";
  text.remove_prefix(std::min(text.find_first_not_of(kTierMarks), text.size()));

  FrameText frame{{.name = text, .kind = FunctionKind::interpreted}};
  const std::optional<std::uint32_t> last = take_last_number(text, ':');
  const std::optional<std::uint32_t> line = take_last_number(text, ':');
  const std::size_t blank = blank_before_place(text);
  if (!last || blank == std::string_view::npos) return frame;
  frame.function.name = text.substr(0, blank);
  frame.function.file = text.substr(blank + 1);
  frame.first_line = line.value_or(*last);
  frame.first_column = line ? *last : 0;
  return frame;
}

// py::Cart.total:/srv/shop.py
std::optional<FrameText> read_python_symbol(std::string_view text) {
  if (!take_prefix(text, "py::")) return std::nullopt;
  const std::string_view name = take_until(text, ':');
  if (text.empty() || text.starts_with(':')) return std::nullopt;  // the C++ namespace
  return FrameText{{name, "", text, FunctionKind::interpreted}};
}

// int32 [Shop] Shop.Cart::Total()[OptimizedTier1]
std::optional<FrameText> read_dotnet_symbol(std::string_view text) {
  const std::size_t end = text.ends_with(']') ? text.rfind(")[") : std::string_view::npos;
  if (end == std::string_view::npos) return std::nullopt;
  for (const std::string_view word : {"Tier", "Jit", "JIT", "Optimized"}) {
    if (contains(text.substr(end), word))
      return FrameText{{.name = text.substr(0, end + 1), .kind = FunctionKind::interpreted}};
  }
  return std::nullopt;
}

}  // namespace

bool is_jit_dump(std::string_view path) { return base_name(path).starts_with("jit-") && path.ends_with(".dump"); }

// "/tmp/perf-7539.map", "/tmp/jitted-31714-41.so", "[JIT app cache]"
bool is_run_time_code(std::string_view object) {
  const std::string_view name = base_name(object);
  return (name.starts_with("perf-") && name.ends_with(".map")) || name.starts_with("jitted-") ||
         name.starts_with("[JIT") || is_jit_dump(name);
}

std::optional<FrameText> read_jit_symbol(std::string_view symbol) {
  for (const auto read : {read_v8_symbol, read_python_symbol, read_dotnet_symbol}) {
    if (std::optional<FrameText> frame = read(symbol)) return frame;
  }
  return std::nullopt;
}

}  // namespace profkit
