#include "formats/common/valgrind_frame.h"

#include "libanalysis/support/text.h"

namespace profkit {

FrameText read_valgrind_frame(std::string_view text) {
  constexpr int kHexadecimal = 16;
  FrameText frame;
  if (std::string_view rest = text; take_prefix(rest, "0x")) {
    frame.address = parse_integer<std::uint64_t>(take_until(rest, ':'), kHexadecimal).value_or(0);
    text = trim_front(rest);
  }
  // A name and a path can both hold parentheses, but a name ends in none after a blank.
  const std::size_t open = std::min(text.find(" (in /"), text.rfind(" ("));
  if (open != std::string_view::npos && text.ends_with(')')) {
    std::string_view place = text.substr(open + 2, text.size() - open - 3);
    const bool is_object = take_prefix(place, "in ");
    const std::size_t whole_size = place.size();
    if (!is_object) frame.line = take_last_number(place, ':').value_or(0);
    const bool has_line = place.size() < whole_size;
    // dhat-rs adds the column.
    if (has_line) frame.line = take_last_number(place, ':').value_or(frame.line);
    if (is_object || has_line) text = text.substr(0, open);
    if (is_object) frame.function.object = place;
    if (has_line && place != kUnknownName) frame.function.file = place;
  }
  frame.function.name = text.empty() || text == kUnknownName ? kNoSymbol : text;
  if (text.starts_with('[')) frame.function.kind = FunctionKind::label;
  return frame;
}

std::uint32_t ValgrindStacks::add_frame(std::string_view text) {
  const auto number = static_cast<std::uint32_t>(texts_.intern(text));
  if (number < entries_.size()) return number;
  FrameText frame = read_valgrind_frame(text);
  const std::uint64_t address = std::exchange(frame.address, 0);
  return entries_.push_back({address, collector_.frame(frame)});
}

StackId ValgrindStacks::stack_of(std::span<const std::uint32_t> innermost_first) {
  require_sane_depth(innermost_first.size());
  Symbols& symbols = collector_.profile.symbols;
  path_.clear();
  std::size_t call_start = 0;  // in the path: the real frame that the following ones may be inlined into
  std::uint64_t outer_address = 0;
  for (auto number = innermost_first.rbegin(); number != innermost_first.rend(); ++number) {
    const auto [address, frame] = entries_[*number];
    // In a recursion the address repeats too, but then so does the frame.
    const bool is_inlined =
        address != 0 && address == std::exchange(outer_address, address) && frame != path_[call_start];
    outer_address = address;
    if (!is_inlined) {
      call_start = path_.size();
      path_.push_back(frame);
    } else if (inlines_) {
      Frame inlined = symbols.frames[frame];
      inlined.inlined = true;
      path_.push_back(symbols.frames.intern(inlined));
    }
  }
  return collector_.stacks.push_path(path_);
}

}  // namespace profkit
