#pragma once

#include "formats/common/stack_collector.h"

namespace profkit {

/// The frames of tracers that print one on each line, such as "read+17" or "libc.so.1`strlen+0x10".
class ListedFrames {
 public:
  explicit ListedFrames(StackCollector& collector) : collector_(collector) {}

  /// Returns a number for it.
  std::uint32_t add(std::string_view line);
  std::string_view text(std::uint32_t number) const { return texts_[static_cast<StringId>(number)]; }

  /// Whether a stack that ends in this frame is the kernel's.
  bool enters_kernel(std::uint32_t outermost) const;
  /// `frames` are innermost first, and so many of the first are the kernel's.
  StackId stack_of(std::span<const std::uint32_t> frames, std::size_t kernel_count);

 private:
  FrameId frame_for(std::uint32_t number, bool is_kernel);

  StackCollector& collector_;
  InternTable<std::string_view, StringId> texts_;
  Column<std::optional<FrameId>> frames_;  // for each text as the user's, and as the kernel's
  std::vector<FrameId> path_;
};

}  // namespace profkit
