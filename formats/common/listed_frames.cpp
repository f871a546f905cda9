#include "formats/common/listed_frames.h"

#include "formats/common/frame_spelling.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

FrameText read_listed_frame(std::string_view text) {
  text = without_bytes_quotes(text);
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

std::string_view without_bytes_quotes(std::string_view text) {
  std::string_view inner = text;
  return take_prefix(inner, "b'") && take_suffix(inner, "'") ? inner : text;
}

std::uint32_t ListedFrames::add(std::string_view line) {
  const StringId id = texts_.intern(line);
  // Where bcc prints addresses, those of the kernel are the highest.
  if (row_of(id) == is_in_kernel_.size()) is_in_kernel_.push_back(line.starts_with("ffff"));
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

FrameId ListedFrames::frame_for(FrameId use) {
  std::optional<FrameId>& known = frames_[use];
  if (known) return *known;
  const bool is_kernel = row_of(use) % 2 == 1;
  FrameText frame = read_listed_frame(text(static_cast<std::uint32_t>(row_of(use) / 2)));
  if (is_kernel) frame.function.kind = FunctionKind::kernel;
  if (is_kernel && frame.function.object.empty()) frame.function.object = kKernel;
  return known.emplace(collector.frame(frame));
}

void ListedFrames::add_sample(std::span<const std::uint32_t> frames, std::size_t kernel_count, Count count) {
  path_.clear();
  for (std::size_t level = frames.size(); level-- > 0;) {
    is_in_kernel_[frames[level]] |= level < kernel_count;
    path_.push_back(use_of(frames[level], level < kernel_count));
  }
  count.stack = stacks_.push_path(path_);
  counts_.push_back(count);
}

Profile ListedFrames::finish() && {
  frames_.resize(2 * texts_.size());
  const StackTable table = std::move(stacks_).finish();
  const auto is_kernels = [](FrameId use) { return row_of(use) % 2 == 1; };
  for (const Count& count : counts_) {
    path_ = frames_of(table, count.stack);
    const auto known = static_cast<std::size_t>(
        std::ranges::count_if(path_, [&](FrameId use) { return is_in_kernel_[row_of(use) / 2]; }));
    const bool is_all_kernel = std::ranges::none_of(path_, is_kernels) && 2 * known > path_.size();
    for (FrameId& use : path_) use = frame_for(is_all_kernel ? use_of(row_of(use) / 2, true) : use);
    collector.costs_of(collector.stacks.push_path(path_), count.labels)[count.column] = count.amount;
  }
  return std::move(collector).finish();
}

}  // namespace profkit
