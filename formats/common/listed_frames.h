#pragma once

#include "formats/common/stack_collector.h"

namespace profkit {

/// bcc under Python 3 once printed b'read' for read.
std::string_view without_bytes_quotes(std::string_view text);

/// The frames of tracers that print one on each line, such as "read+17" or "libc.so.1`strlen+0x10".
class ListedFrames {
 public:
  explicit ListedFrames(Detail detail) : collector(detail) {}

  StackCollector collector;  ///< For metrics and threads.

  /// Returns a number for it.
  std::uint32_t add(std::string_view line);
  std::string_view text(std::uint32_t number) const { return texts_[static_cast<StringId>(number)]; }

  /// Whether a stack that ends in this frame is the kernel's.
  bool enters_kernel(std::uint32_t outermost) const;

  struct Count {
    LabelSetId labels{};
    std::size_t column = 0;
    Cost amount = 0;
    StackId stack{};
  };
  /// `frames` are innermost first, and so many of the first are known to be the kernel's.
  void add_sample(std::span<const std::uint32_t> frames, std::size_t kernel_count, Count count);
  /// A stack that does not say so is the kernel's if most of its frames are in others.
  Profile finish() &&;

 private:
  /// In `stacks_`, a frame is a text as the user's or as the kernel's.
  static FrameId use_of(std::size_t number, bool is_kernel) {
    return static_cast<FrameId>(2 * number + (is_kernel ? 1 : 0));
  }
  FrameId frame_for(FrameId use);

  InternTable<std::string_view, StringId> texts_;
  Column<bool> is_in_kernel_;  // each text, somewhere
  StackTableBuilder stacks_;
  Column<Count> counts_;
  Column<std::optional<FrameId>, FrameId> frames_;
  std::vector<FrameId> path_;
};

}  // namespace profkit
