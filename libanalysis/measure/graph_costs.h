#pragma once

#include "libanalysis/model/graph.h"
#include "libanalysis/model/metrics.h"

namespace profkit {

/// A graph's costs in one metric.
struct GraphCosts {
  GraphCosts(const Graph& graph, const Metric& metric) : arcs(graph.arcs.size()), self(graph.nodes.size()) {
    for (const std::size_t row : graph.self.ids())
      add_cost(self[graph.self[row].node], metric.of(graph.self.costs(row)));
    for (const Cost cost : self) {
      add_cost(ceiling, std::max<Cost>(cost, 0));
      has_negative_cost |= cost < 0;
    }
    spent = self;
    for (const std::size_t row : graph.arcs.ids()) {
      arcs[row] = metric.of(graph.arcs.costs(row));
      add_cost(spent[graph.arcs[row].caller], arcs[row]);
      has_negative_cost |= arcs[row] < 0;
    }
    entering = spent;
    for (const std::size_t row : graph.arcs.ids()) add_cost(entering[graph.arcs[row].callee], -arcs[row]);
  }

  Column<Cost> arcs;
  Column<Cost, NodeId> self;
  Column<Cost, NodeId> spent;     ///< On itself and on its arcs.
  Column<Cost, NodeId> entering;  ///< What it spent beyond what its incoming arcs brought.
  Cost ceiling = 0;               ///< The total, without the negative self costs.
  bool has_negative_cost = false;
};

}  // namespace profkit
