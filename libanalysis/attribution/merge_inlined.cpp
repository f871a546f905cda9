#include "libanalysis/attribution/merge_inlined.h"

#include "libanalysis/support/buckets.h"

namespace profkit {
namespace {

NodeSet mergeable_nodes(const Graph& graph, const NodeSet& hidden) {
  NodeSet mergeable(graph.nodes.size());
  for (const NodeId id : hidden.ids())
    mergeable[id] = hidden[id] && graph.nodes[id].is_inlined() && !graph.nodes[id].has_estimated_flow();
  if (!has_any(mergeable)) return mergeable;

  Column<std::uint32_t, NodeId> callers(graph.nodes.size());
  for (const SelfCost& row : graph.self) mergeable[row.node] &= !row.estimated && !row.divided;
  for (const Arc& arc : graph.arcs) {
    ++callers[arc.callee];
    if (arc.estimated || arc.divided || arc.may_be_more) mergeable[arc.caller] = mergeable[arc.callee] = false;
  }
  const CostMatrix entering = entering_costs(graph);
  for (const NodeId id : graph.nodes.ids()) mergeable[id] &= callers[id] == 1 && !any_cost(entering[id]);
  return mergeable;
}

/// For each node that goes, the arc by which the code around it enters hidden code.
Column<const Arc*, NodeId> find_ways_in(const Graph& graph, const NodeSet& mergeable) {
  const Buckets arcs_from(graph.nodes.size(), graph.arcs.size(),
                          [&](std::size_t row) { return graph.arcs[row].caller; });
  Column<const Arc*, NodeId> way_in(graph.nodes.size());
  std::vector<NodeId> pending;
  for (const NodeId id : graph.nodes.ids()) {
    if (!mergeable[id]) pending.push_back(id);
  }
  while (!pending.empty()) {
    const NodeId node = pending.back();
    pending.pop_back();
    for (const std::uint32_t row : arcs_from[node]) {
      const Arc& arc = graph.arcs[row];
      if (!mergeable[arc.callee]) continue;
      way_in[arc.callee] = mergeable[node] ? way_in[node] : &arc;
      pending.push_back(arc.callee);
    }
  }
  return way_in;
}

}  // namespace

void merge_hidden_inlined(Graph& graph, const NodeSet& hidden) {
  const NodeSet mergeable = mergeable_nodes(graph, hidden);
  if (!has_any(mergeable)) return;

  const Column<const Arc*, NodeId> way_in = find_ways_in(graph, mergeable);
  const auto move_out = [&](NodeId& node, Position& position) {
    const Arc* const arc = way_in[node];
    if (arc == nullptr) return;
    node = arc->caller;
    position = {arc->site.file, arc->site.line, position.address};
  };
  for (SelfCost& row : graph.self) move_out(row.node, row.position);
  for (Arc& arc : graph.arcs) move_out(arc.caller, arc.site);
  graph.arcs.erase_if([&](std::size_t row) { return way_in[graph.arcs[row].callee] != nullptr; });
}

}  // namespace profkit
