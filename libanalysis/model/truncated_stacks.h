#pragma once

#include "libanalysis/model/profile.h"

namespace profkit {

/// The root of stacks whose outer frames the recorder lost.
inline constexpr std::string_view kTruncationName = "[cut off]";
FunctionId truncation_function(Symbols& symbols);

/// Moves the samples of these stacks, which reach the recorder's limit, under that root. A stack is spared if its
/// outermost function begins other stacks and is never called, for then it just fitted.
void mark_truncated_stacks(Profile& profile, std::span<const StackId> at_limit);

}  // namespace profkit
