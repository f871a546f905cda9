#include "formats/common/listed_frames.h"

#include "formats/common/frame_spelling.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

FrameText read_listed_frame(std::string_view text) {
  // bcc under Python 3 once printed b'read'.
  if (std::string_view inner = text; take_prefix(inner, "b'") && take_suffix(inner, "'")) text = inner;
  // With addresses: "7f3a12b4 read+17 (/usr/lib/libc.so.6)"
  constexpr std::size_t kShortestAddress = 6;
  std::string_view rest = text;
  const std::string_view first = take_word(rest);
  if (!rest.empty() && first.size() >= kShortestAddress && std::all_of(first.begin(), first.end(), is_hex_digit))
    text = trim_front(rest);
  const bool is_inlined = take_prefix(text, "[inlined] ");
  FrameText frame = read_frame(text);
  frame.inlined |= is_inlined;
  return frame;
}

}  // namespace

std::uint32_t ListedFrames::add(std::string_view line) {
  const StringId id = texts_.intern(line);
  frames_.resize(2 * texts_.size());
  return static_cast<std::uint32_t>(id);
}

bool ListedFrames::enters_kernel(std::uint32_t outermost) const {
  constexpr std::string_view kEntries[] = {"entry_SYS",
                                           "entry_INT",
                                           "asm_",
                                           "ret_from_",
                                           "secondary_startup",
                                           "common_startup",
                                           "el0",
                                           "__secondary_switched",
                                           "__primary_switched",
                                           "system_call",
                                           "unix`",
                                           "genunix`",
                                           "kernel`"};
  return std::ranges::any_of(kEntries, [&](std::string_view start) { return text(outermost).starts_with(start); });
}

FrameId ListedFrames::frame_for(std::uint32_t number, bool is_kernel) {
  std::optional<FrameId>& known = frames_[2 * std::size_t{number} + (is_kernel ? 1 : 0)];
  if (known) return *known;
  FrameText frame = read_listed_frame(text(number));
  if (is_kernel) frame.function.kind = FunctionKind::kernel;
  if (is_kernel && frame.function.object.empty()) frame.function.object = kKernel;
  return known.emplace(collector_.frame(frame));
}

StackId ListedFrames::stack_of(std::span<const std::uint32_t> frames, std::size_t kernel_count) {
  path_.clear();
  for (std::size_t level = frames.size(); level-- > 0;) path_.push_back(frame_for(frames[level], level < kernel_count));
  return collector_.stacks.push_path(path_);
}

}  // namespace profkit
