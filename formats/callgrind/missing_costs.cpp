#include "formats/callgrind/missing_costs.h"

#include <algorithm>

namespace profkit::callgrind {

std::size_t infer_missing_costs(Graph& graph) {
  NodeSet has_costs(graph.nodes.size());
  for (const std::size_t row : graph.self.ids()) has_costs[graph.self[row].node] |= any_cost(graph.self.costs(row));
  const CostMatrix entering = entering_costs(graph);
  std::size_t count = 0;
  for (const NodeId node : graph.nodes.ids()) {
    const std::span<const Cost> own = entering[node];
    if (has_costs[node] || std::none_of(own.begin(), own.end(), [](Cost cost) { return cost < 0; })) continue;
    const std::span<Cost> costs = graph.self.add({.node = node, .estimated = true});
    std::transform(own.begin(), own.end(), costs.begin(),
                   [](Cost cost) { return multiply_cost(std::min<Cost>(cost, 0), -1); });
    ++count;
  }
  return count;
}

}  // namespace profkit::callgrind
