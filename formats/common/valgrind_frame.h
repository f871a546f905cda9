#pragma once

#include "formats/common/stack_collector.h"

namespace profkit {

/// A frame as valgrind's heap tools and dhat-rs print it. The texts of the result are parts of `text`, or constants.
///
///   0x48417B4: malloc (vg_replace_malloc.c:381)
///   0x10916E: ??? (in /usr/bin/sort)
///
/// Its address is that in the process. An inlined frame has the same one as the frame around it.
FrameText read_valgrind_frame(std::string_view text);

/// Interns such frames once for each way in which they are used.
class ValgrindStacks {
 public:
  ValgrindStacks(StackCollector& collector, bool inlines) : collector_(collector), inlines_(inlines) {}

  /// Returns a number for it.
  std::uint32_t add_frame(std::string_view text);
  StackId stack_of(std::span<const std::uint32_t> innermost_first);

 private:
  struct Entry {
    std::uint64_t address;
    FrameId frame;
  };

  StackCollector& collector_;
  bool inlines_;
  InternTable<std::string_view, StringId> texts_;
  Column<Entry, std::uint32_t> entries_;
  std::vector<FrameId> path_;
};

}  // namespace profkit
