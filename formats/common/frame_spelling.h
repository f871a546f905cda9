#pragma once

// The ways in which samplers spell a frame's place, object and kind into its name.

#include <string>

#include "formats/common/stack_collector.h"

namespace profkit {

/// The object of kernel frames that name none.
inline constexpr std::string_view kKernel = "[kernel.kallsyms]";

/// The texts of the result are parts of `text`, or constants.
FrameText read_frame(std::string_view text);

struct Spelling {
  bool origin = false;  ///< The object and the kind.
  bool place = false;   ///< The file and the line.
};

/// A text that read_frame takes apart again.
std::string spell_frame(const Symbols& symbols, const Frame& frame, Spelling spelling);

}  // namespace profkit
