#include "libanalysis/model/call_order.h"

#include "libanalysis/support/buckets.h"

namespace profkit {
namespace {

Column<NodeId> depth_first_order(const Graph& graph, const Buckets& arcs_of) {
  NodeSet is_called(graph.nodes.size());
  for (const Arc& arc : graph.arcs) is_called[arc.callee] = true;
  Column<NodeId> order;
  NodeSet is_seen(graph.nodes.size());
  std::vector<NodeId> pending;
  for (const bool only_roots : {true, false}) {
    for (const NodeId root : graph.nodes.ids()) {
      if (only_roots && is_called[root]) continue;
      for (pending.push_back(root); !pending.empty();) {
        const NodeId node = pending.back();
        pending.pop_back();
        if (std::exchange(is_seen[node], true)) continue;
        order.push_back(node);
        const std::span<const std::uint32_t> arcs = arcs_of[node];
        for (auto arc = arcs.rbegin(); arc != arcs.rend(); ++arc) pending.push_back(graph.arcs[*arc].callee);
      }
    }
  }
  return order;
}

template <typename Row>
CostTable<Row> in_order(const CostTable<Row>& rows, const Buckets& rows_of, const Column<NodeId>& order) {
  CostTable<Row> sorted(rows.width());
  for (const NodeId node : order) {
    for (const std::uint32_t row : rows_of[node]) sorted.add(rows[row], rows.costs(row));
  }
  return sorted;
}

}  // namespace

void put_in_call_order(Graph& graph) {
  constexpr std::size_t kLeastNodes = 200'000;  // a smaller graph stays in the processor's caches
  if (graph.nodes.size() < kLeastNodes || graph.is_in_call_order) return;
  const Buckets arcs_of(graph.nodes.size(), graph.arcs.size(), [&](std::size_t row) { return graph.arcs[row].caller; });
  const Buckets self_of(graph.nodes.size(), graph.self.size(), [&](std::size_t row) { return graph.self[row].node; });
  const Column<NodeId> order = depth_first_order(graph, arcs_of);
  graph.arcs = in_order(graph.arcs, arcs_of, order);
  graph.self = in_order(graph.self, self_of, order);

  Column<NodeId, NodeId> new_id(order.size());
  Column<Node, NodeId> nodes;
  for (const NodeId node : order) new_id[node] = nodes.push_back(graph.nodes[node]);
  graph.nodes = std::move(nodes);
  visit_node_references(graph, [&](NodeId& node) { node = new_id[node]; });
  graph.is_in_call_order = true;
}

}  // namespace profkit
