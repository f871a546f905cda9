#pragma once

#include "libanalysis/measure/graph_costs.h"
#include "libanalysis/model/groups.h"
#include "libanalysis/model/range.h"

namespace profkit {

enum class Trust {
  all_rows,    ///< Estimates are taken to be true.
  exact_rows,  ///< An estimate could be any cost, and arcs may be missing.
};

using InclusiveBounds = Column<Range, Groups::Id>;

/// What a graph proves about each group's inclusive cost.
InclusiveBounds bound_inclusive_costs(const Graph& graph, const GraphCosts& costs, const Groups& groups, Trust trust,
                                      bool is_total_exact);

}  // namespace profkit
