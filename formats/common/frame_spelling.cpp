#include "formats/common/frame_spelling.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/common/jit_symbol.h"
#include "libanalysis/names/names.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool has_ending(std::string_view path, std::string_view endings) {
  const std::size_t dot = path.rfind('.');
  while (dot != kNowhere && !endings.empty()) {
    if (take_word(endings) == path.substr(dot + 1)) return true;
  }
  return false;
}

/// Python calls its built-in modules "<frozen os>" and the like.
bool is_script(std::string_view path) {
  return has_ending(path, "py pyw pyc rb rake erb js mjs cjs ts php lua pl pm jl R el java kt scala") ||
         (path.starts_with('<') && path.ends_with('>'));
}

bool is_source(std::string_view path) { return is_script(path) || has_ending(path, "c cc cpp cxx h hpp rs go pyx S"); }

bool is_object(std::string_view path) {
  return has_ending(path, "so dll dylib exe pyd ko") || contains(path, ".so.") || path.starts_with('/') ||
         (path.starts_with('[') && path.ends_with(']')) || path.starts_with("python");
}

void set_file(FrameText& frame, std::string_view file, std::uint32_t line) {
  frame.function.file = file;
  frame.line = line;
  if (is_script(file)) frame.function.kind = FunctionKind::interpreted;
}

// "_[k]" for the kernel, "_[i]" for inlined, and "_[j]", "_[1]" and "_[0]" for the tiers of a virtual machine.
bool take_mark(FrameText& frame) {
  std::string_view& name = frame.function.name;
  constexpr std::size_t kLength = 4;
  if (name.size() <= kLength || !name.ends_with(']') || !name.substr(name.size() - kLength).starts_with("_["))
    return false;
  const char mark = name[name.size() - 2];
  if (!contains("kij01", {&mark, 1})) return false;
  name.remove_suffix(kLength);
  frame.inlined = mark == 'i';
  if (mark != 'i') frame.function.kind = mark == 'k' ? FunctionKind::kernel : FunctionKind::interpreted;
  return true;
}

// py-spy and bpftrace: "total (shop.py:11)", "total (shop.py)", "memcpy (libc.so.6)"
bool take_bracketed_place(FrameText& frame) {
  const std::string_view text = frame.function.name;
  if (!text.ends_with(')')) return false;
  std::size_t open = text.size();
  for (int depth = 0; open-- > 0;) {
    if (text[open] == ')') ++depth;
    if (text[open] == '(' && --depth == 0) break;
  }
  if (open == kNowhere || open < 2 || text[open - 1] != ' ') return false;
  std::string_view place = text.substr(open + 1, text.size() - open - 2);
  const std::optional<std::uint32_t> line = take_last_number(place, ':');
  if (!line && !is_source(place) && is_object(place)) {
    frame.function.object = place;
  } else if (is_source(place) || (line && !place.empty())) {
    set_file(frame, place, line.value_or(0));
  } else {
    return false;
  }
  frame.function.name = text.substr(0, open - 1);
  return true;
}

// Austin and Python's sampler: "shop.py:total:3". rbspy: "total - shop.rb:3". bpftrace: "total+40@shop.c:3".
bool take_joined_place(FrameText& frame) {
  std::string_view text = frame.function.name;
  const std::optional<std::uint32_t> line = take_last_number(text, ':');
  for (const std::string_view joint : {" - ", "@"}) {
    const std::size_t at = text.rfind(joint);
    if (at == kNowhere || at == 0 || !is_source(text.substr(at + joint.size())) || (!line && joint == "@")) continue;
    set_file(frame, text.substr(at + joint.size()), line.value_or(0));
    frame.function.name = text.substr(0, at);
    return true;
  }
  // A script that is run as a command has no ending, but Austin gives whole paths.
  const std::size_t colon = text.rfind(':');
  if (!line || colon == kNowhere || colon + 1 == text.size()) return false;
  const std::string_view file = text.substr(0, colon);
  if (!is_source(file) && !file.starts_with('/')) return false;
  set_file(frame, file, *line);
  frame.function.name = text.substr(colon + 1);
  return true;
}

// "main+12", "main+0x1c"
void take_offset(std::string_view& name) {
  const std::size_t plus = name.rfind('+');
  if (plus == kNowhere || !(is_letter(name.front()) || contains("_(<", name.substr(0, 1)))) return;
  std::string_view offset = name.substr(plus + 1);
  const int base = take_prefix(offset, "0x") ? 16 : 10;
  if (parse_integer<std::uint64_t>(offset, base)) name = name.substr(0, plus);
}

/// "libc.so.6`malloc" from DTrace, "libc.so.6!malloc" or "app.exe!main" from other tools. Rust's `vec!` is neither.
void take_object(FunctionView& function) {
  const std::string_view name = function.name;
  const std::size_t end = name.find_first_of("`! (<");
  if (end == kNowhere || end == 0 || end + 1 == name.size()) return;
  const std::string_view object = name.substr(0, end);
  if (name[end] != '`' && (name[end] != '!' || !contains(object, "."))) return;
  function.object = object;
  function.name = name.substr(end + 1);
}

}  // namespace

FrameText read_frame(std::string_view text) {
  FrameText frame{{text}};
  const bool is_marked = take_mark(frame);
  if (std::optional<FrameText> compiled = read_jit_symbol(frame.function.name)) {
    compiled->inlined = frame.inlined;
    return *compiled;
  }
  const bool has_place = take_bracketed_place(frame) || take_joined_place(frame);
  // async-profiler: "Shop.total:12_[j]"
  if (!has_place && is_marked && frame.function.kind != FunctionKind::kernel)
    frame.line = take_last_number(frame.function.name, ':').value_or(0);
  if (frame.function.kind != FunctionKind::interpreted) take_offset(frame.function.name);
  take_object(frame.function);
  // The kernel has its own write and memcpy.
  if (frame.function.kind == FunctionKind::kernel && frame.function.object.empty()) frame.function.object = kKernel;
  return frame;
}

std::string spell_frame(const Symbols& symbols, const Frame& frame, Spelling spelling) {
  const FunctionView function = symbols.view(frame.function);
  const bool has_object =
      spelling.origin && !function.object.empty() && function.object != kKernel && !function.name.starts_with('[');
  std::string text = name_without_object(function);
  const std::string_view file =
      frame.position.file != FileId::none ? symbols.files[frame.position.file] : function.file;
  const std::uint32_t line = frame.position.line > 0 ? frame.position.line : symbols.details(frame.function).first_line;
  const bool has_file = spelling.place && !file.empty();
  if (has_object && contains(function.object, " ") && !has_file) {
    text += fmt::format(" ({})", function.object);
  } else if (has_object) {
    text = fmt::format("{}{}{}", function.object, contains(function.object, ".") ? '!' : '`', text);
  }
  if (has_file) text += line > 0 ? fmt::format(" ({}:{})", file, line) : fmt::format(" ({})", file);
  if (spelling.origin) {
    if (spelling.place && !has_file && line > 0) text += fmt::format(":{}", line);
    if (function.kind == FunctionKind::kernel) {
      text += "_[k]";
    } else if (frame.inlined) {
      text += "_[i]";
    } else if (function.kind == FunctionKind::interpreted && !(has_file && is_script(file))) {
      text += "_[j]";
    }
  }
  return name_without_object({text});
}

}  // namespace profkit
