#pragma once

#include "libanalysis/reports/group_costs.h"

namespace profkit {

/// Fills in the inclusive costs, given the self costs. They are exact for a function with recursion levels, and for
/// any group that no cycle passes through. Otherwise they are estimated, within bounds and never above the total.
void add_inclusive_costs(const Graph& graph, const Metric& metric, const Groups& groups, GroupCosts& costs);

}  // namespace profkit
