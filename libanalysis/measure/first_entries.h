#pragma once

#include "libanalysis/measure/graph_costs.h"
#include "libanalysis/model/groups.h"

namespace profkit {

/// For each group, the share of entries into it that are a stack's first. It follows random stacks from the roots,
/// which choose among arcs by cost. The seed is fixed, so the result is too.
Column<double, Groups::Id> sample_first_entries(const Graph& graph, const GraphCosts& costs, const Groups& groups);

}  // namespace profkit
