#include "libanalysis/flow/network.h"

namespace profkit {

Network::Network(const Graph& graph)
    : node_count_(graph.nodes.size()),
      arc_count_(graph.arcs.size()),
      has_guessed_share_(nodes_with_guessed_shares(graph)) {
  edges_.reserve(first_crossing_edge());
  NodeSet may_have_other_caller(node_count_);
  for (const Arc& arc : graph.arcs) {
    edges_.emplace_back(row_of(arc.caller), row_of(arc.callee));
    may_have_other_caller[arc.callee] |= arc.divided && has_guessed_share_[arc.caller];
  }
  for (Vertex node = 0; node < node_count_; ++node) {
    edges_.insert(edges_.end(), {{node, sink()}, {source(), node}, {node, sink()}});
  }
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph.nodes[id];
    if (node.may_call_more || has_guessed_share_[id]) edges_.emplace_back(row_of(id), crossing());
    if (node.may_have_more_callers || may_have_other_caller[id]) edges_.emplace_back(crossing(), row_of(id));
  }
}

Column<bool> Network::marked_edges(const Graph& graph) const {
  Column<bool> is_marked(first_crossing_edge());
  for (const std::size_t row : graph.arcs.ids()) is_marked[row] = graph.arcs[row].estimated || graph.arcs[row].divided;
  for (const SelfCost& row : graph.self)
    is_marked[self_edge(row.node)] |= row.estimated || (row.divided && has_guessed_share_[row.node]);
  while (is_marked.size() < edges_.size()) is_marked.push_back(true);
  return is_marked;
}

std::vector<EdgeCosts> Network::measure(const Graph& graph) const {
  const CostMatrix entering = entering_costs(graph);
  const Column<bool> is_marked = marked_edges(graph);
  std::vector<EdgeCosts> metrics(graph.self.width());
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

    // Nothing exact follows from a range that has room above its cost, so that need not be a true bound.
    const auto unknown = [](Cost cost) { return Range{std::min<Cost>(cost, 0), std::max<Cost>(cost, 0) + 1}; };
    ranges.extend(costs.size());
    for (const std::size_t edge : costs.ids())
      ranges[edge] = is_marked[edge] ? unknown(costs[edge]) : Range{costs[edge], costs[edge]};
    for (const NodeId node : graph.nodes.ids()) {
      const std::size_t edge = entering_edge(node);
      if (graph.nodes[node].has_estimated_entry(costs[edge])) ranges[edge] = unknown(costs[edge]);
    }
  }
  return metrics;
}

bool Network::is_balanced(const Column<Cost>& costs) const {
  Column<Cost> excess(vertex_count());
  for (const std::size_t edge : costs.ids()) {
    add_cost(excess[edges_[edge].first], -costs[edge]);
    add_cost(excess[edges_[edge].second], costs[edge]);
  }
  return std::all_of(excess.begin(), excess.begin() + node_count_, [](Cost cost) { return cost == 0; });
}

}  // namespace profkit
