#include "libanalysis/engines/hidden_region.h"

#include "libanalysis/support/digraph.h"

namespace profkit {

HiddenRegion::HiddenRegion(const Graph& graph, const NodeSet& hidden, const CostMatrix& entering)
    : is_dead_end(graph.nodes.size()), is_shared(graph.nodes.size()) {
  const std::size_t count = graph.nodes.size();
  constexpr auto kNobody = static_cast<FunctionId>(~0U);
  constexpr auto kOutside = static_cast<FunctionId>(~1U);
  constexpr auto kSeveral = static_cast<FunctionId>(~2U);
  const auto join = [&](FunctionId& owner, FunctionId other) {
    if (other != kNobody && other != owner) owner = owner == kNobody ? other : kSeveral;
  };

  std::vector<Digraph::Edge> edges;
  Column<bool> has_way_out(count);
  for (const Arc& arc : graph.arcs) {
    if (hidden[arc.caller] && hidden[arc.callee]) edges.emplace_back(row_of(arc.caller), row_of(arc.callee));
    if (hidden[arc.caller] && (!hidden[arc.callee] || arc.estimated)) has_way_out[row_of(arc.caller)] = true;
  }
  const Digraph shape(count, edges);
  component = shape.components();

  Column<FunctionId> owner(count, kNobody);  // by component
  for (const NodeId node : graph.nodes.ids()) {
    if (!hidden[node]) continue;
    for (const Cost cost : entering[node]) {
      if (cost > 0) join(owner[component[row_of(node)]], kOutside);
      // Arcs that claim more than it spent must not become self cost.
      if (cost < 0) has_way_out[row_of(node)] = true;
    }
  }
  for (const Arc& arc : graph.arcs) {
    if (!hidden[arc.caller] && hidden[arc.callee]) {
      join(owner[component[row_of(arc.callee)]], graph.nodes[arc.caller].function);
    }
  }
  const Buckets leaving(count, edges.size(), [&](std::size_t edge) { return component[edges[edge].first]; });
  for (std::size_t from = count; from-- > 0;) {
    for (const std::uint32_t edge : leaving[from]) join(owner[component[edges[edge].second]], owner[from]);
  }

  const Column<bool> leads_out = shape.reversed().reachable_from(std::move(has_way_out));
  for (const NodeId node : graph.nodes.ids()) {
    is_dead_end[node] = hidden[node] && !leads_out[row_of(node)];
    is_shared[node] = hidden[node] && owner[component[row_of(node)]] == kSeveral;
  }
}

}  // namespace profkit
