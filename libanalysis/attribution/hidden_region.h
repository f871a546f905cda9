#pragma once

#include "libanalysis/model/graph.h"
#include "libanalysis/support/digraph.h"

namespace profkit {

/// What the shape of a graph says about its hidden nodes, before any cost is moved.
struct HiddenRegion {
  HiddenRegion(const Graph& graph, const NodeSet& hidden, const CostMatrix& entering);

  /// The nodes at which the graph does not tell which visible function's cost goes where.
  NodeSet is_doubtful() const;

  /// Those from one hidden node to another.
  Digraph calls;
  /// No visible code runs below it, so all cost that reaches it is its caller's self cost.
  NodeSet is_dead_end;
  /// More than one visible function can be its nearest visible caller.
  NodeSet is_shared;
  /// Its cycle, or itself alone. An arc between hidden nodes never leads to a higher number.
  Column<std::uint32_t> component;
};

}  // namespace profkit
