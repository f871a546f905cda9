#include "libanalysis/attribution/hidden_region.h"

#include "libanalysis/support/digraph.h"

namespace profkit {

namespace {

Digraph hidden_calls(const Graph& graph, const NodeSet& hidden) {
  std::vector<Digraph::Edge> edges;
  for (const Arc& arc : graph.arcs) {
    if (hidden[arc.caller] && hidden[arc.callee]) edges.emplace_back(row_of(arc.caller), row_of(arc.callee));
  }
  return {graph.nodes.size(), std::move(edges)};
}

}  // namespace

HiddenRegion::HiddenRegion(const Graph& graph, const NodeSet& hidden, const CostMatrix& entering)
    : calls(hidden_calls(graph, hidden)), is_dead_end(graph.nodes.size()), is_shared(graph.nodes.size()) {
  const std::size_t count = graph.nodes.size();
  constexpr std::uint32_t kOutside = Digraph::kSeveralLabels - 1;
  Column<bool> has_way_out(count);
  Column<std::uint32_t> owners(count, Digraph::kNoLabel);
  const auto add_owner = [&](NodeId node, std::uint32_t owner) {
    owners[row_of(node)] = Digraph::join_labels(owners[row_of(node)], owner);
  };
  for (const Arc& arc : graph.arcs) {
    if (hidden[arc.caller] && !hidden[arc.callee]) has_way_out[row_of(arc.caller)] = true;
    if (!hidden[arc.caller] && hidden[arc.callee])
      add_owner(arc.callee, static_cast<std::uint32_t>(graph.nodes[arc.caller].function));
  }
  for (const NodeId node : graph.nodes.ids()) {
    if (!hidden[node]) continue;
    has_way_out[row_of(node)] |= graph.nodes[node].may_call_more;
    if (graph.nodes[node].may_be_root) add_owner(node, kOutside);
    for (const Cost cost : entering[node]) {
      if (cost > 0) add_owner(node, kOutside);
      // Arcs that claim more than it spent must not become self cost.
      if (cost < 0) has_way_out[row_of(node)] = true;
    }
  }

  component = calls.components();
  owners = calls.spread_labels(std::move(owners));
  const Column<bool> leads_out = calls.reversed().reachable_from(std::move(has_way_out));
  for (const NodeId node : graph.nodes.ids()) {
    is_dead_end[node] = hidden[node] && !leads_out[row_of(node)];
    is_shared[node] = hidden[node] && owners[row_of(node)] == Digraph::kSeveralLabels;
  }
}

NodeSet HiddenRegion::is_doubtful() const {
  NodeSet doubtful(is_shared.size());
  for (const NodeId node : is_shared.ids()) doubtful[node] = is_shared[node] && !is_dead_end[node];
  return doubtful;
}

}  // namespace profkit
