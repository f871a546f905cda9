#pragma once

#include "libanalysis/diff/diff.h"

// A comparison as one profile, in which matched functions have one name. Graphs are expanded if stacks are needed.
namespace profkit {

/// The new side's costs, and the base's negated and labelled as pprof's -diff_base does, in each metric that both have.
Profile signed_profile(const Comparison& comparison);

/// The chosen metric twice: as "base" and as "new".
Profile side_by_side_profile(const Comparison& comparison, bool needs_stacks = true);

}  // namespace profkit
