#pragma once

#include "libanalysis/model/profile.h"

namespace profkit {

/// Gives cut-off stacks their outer frames back. A stack's outermost frames are looked for in the complete stacks, and
/// it goes below the callers of its longest match if there is only one such chain of callers.
/// Returns whether any stack moved.
bool stitch_stacks(Profile& profile);

/// The cost of the stacks that are cut off.
Cost truncated_cost(const Profile& profile, const Metric& metric);

}  // namespace profkit
