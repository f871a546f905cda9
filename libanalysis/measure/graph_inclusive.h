#pragma once

#include "libanalysis/measure/group_costs.h"
#include "libanalysis/model/estimated_share.h"

namespace profkit {

/// Fills in a graph's inclusive costs, given the self costs. They are exact for a function with recursion levels, and
/// for any group that no cycle passes through. Otherwise they are estimated, between the self cost and the total.
void add_inclusive_costs(const Profile& profile, const Metric& metric, const Groups& groups,
                         const Column<FunctionRanges, Groups::Id>& ranges, GroupCosts& costs);

}  // namespace profkit
