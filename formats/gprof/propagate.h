#pragma once

#include "libanalysis/model/graph.h"

namespace profkit::gprof {

/// Gives arcs their costs by gprof's rule: a function, or a cycle as a whole, costs the same on every call. The costs
/// that gprof prints are rounded, and so do not add up. Arcs within a cycle get just enough to balance the graph.
/// `outside_calls` are each node's calls that no arc accounts for.
void propagate_costs(Graph& graph, const Column<std::int64_t, NodeId>& outside_calls);

}  // namespace profkit::gprof
