#pragma once

#include "libanalysis/diff/diff.h"
#include "libanalysis/diff/side_by_side.h"

// A comparison as one profile, in which matched functions have one name. Graphs are expanded if stacks are needed.
namespace profkit {

/// The new side's costs, and the base's negated and labelled as pprof's -diff_base does, in each metric that both have.
Profile signed_profile(const Comparison& comparison);

/// In the chosen metric.
SideBySide side_by_side(const Comparison& comparison, bool needs_stacks = true);

}  // namespace profkit
