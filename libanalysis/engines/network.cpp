#include "libanalysis/engines/network.h"

namespace profkit {

Network::Network(const Graph& graph) : node_count_(graph.nodes.size()), arc_count_(graph.arcs.size()) {
  edges_.reserve(arc_count_ + 3 * node_count_);
  for (const Arc& arc : graph.arcs) edges_.emplace_back(row_of(arc.caller), row_of(arc.callee));
  for (Digraph::Vertex node = 0; node < node_count_; ++node) {
    edges_.insert(edges_.end(), {{node, sink()}, {source(), node}, {node, sink()}});
  }
}

std::vector<Flows> Network::measure(const Graph& graph) const {
  const CostMatrix entering = entering_costs(graph);
  std::vector<Flows> metrics(graph.self.width());
  for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
    auto& [costs, ranges] = metrics[metric];
    costs.resize(edges_.size());
    for (const std::size_t row : graph.arcs.ids()) costs[row] = graph.arcs.costs(row)[metric];
    for (const std::size_t row : graph.self.ids())
      costs[self_edge(graph.self[row].node)] += graph.self.costs(row)[metric];
    for (const NodeId node : graph.nodes.ids()) {
      const Cost surplus = entering[node][metric];
      costs[surplus > 0 ? entering_edge(node) : unspent_edge(node)] = std::abs(surplus);
    }
    for (const Cost cost : costs) ranges.push_back({cost, cost});
  }
  return metrics;
}

}  // namespace profkit
