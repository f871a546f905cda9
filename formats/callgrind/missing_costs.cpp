#include "formats/callgrind/missing_costs.h"

#include <algorithm>

namespace profkit::callgrind {

namespace {

struct Evidence {
  bool has_lines = false;
  bool has_costs = false;
  Cost received = 0;  ///< In the first metric.
  Cost calls = 0;
};

/// A line that says 0 is believed as long as rounding can explain the gap: producers cut each call to whole ticks.
bool is_cost_missing(const Evidence& node, std::span<const Cost> entering) {
  if (node.has_costs || std::none_of(entering.begin(), entering.end(), [](Cost cost) { return cost < 0; }))
    return false;
  const Cost gap = multiply_cost(entering.front(), -1);
  return !node.has_lines || (gap / 2 > node.calls && gap > node.received / 2);
}

}  // namespace

std::size_t infer_missing_costs(Graph& graph) {
  Column<Evidence, NodeId> evidence(graph.nodes.size());
  for (const std::size_t row : graph.self.ids()) {
    evidence[graph.self[row].node].has_lines = true;
    evidence[graph.self[row].node].has_costs |= any_cost(graph.self.costs(row));
  }
  for (const std::size_t row : graph.arcs.ids()) {
    const Arc& arc = graph.arcs[row];
    add_cost(evidence[arc.callee].received, graph.arcs.costs(row).front());
    add_cost(evidence[arc.callee].calls, arc.calls);
  }
  const CostMatrix entering = entering_costs(graph);
  std::size_t count = 0;
  for (const NodeId node : graph.nodes.ids()) {
    const std::span<const Cost> own = entering[node];
    if (!is_cost_missing(evidence[node], own)) continue;
    const std::span<Cost> costs = graph.self.add({.node = node, .estimated = true});
    std::transform(own.begin(), own.end(), costs.begin(),
                   [](Cost cost) { return multiply_cost(std::min<Cost>(cost, 0), -1); });
    ++count;
  }
  return count;
}

}  // namespace profkit::callgrind
