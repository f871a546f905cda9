#pragma once

#include "libanalysis/engines/plan.h"
#include "libanalysis/model/graph.h"

namespace profkit {

/// What the plan takes from each node's self cost. It is never more than the node has.
Column<Cost, NodeId> overhead_in(const Graph& graph, const SubtractOverhead& plan);

/// Takes that from the self costs, and from the arcs that lead to them, so that the graph stays balanced.
void subtract_overhead(Graph& graph, const SubtractOverhead& plan);

}  // namespace profkit
