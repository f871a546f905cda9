#include "tests/support/context_tree.h"

#include <map>

#include "libanalysis/support/callers_first.h"

namespace profkit {
namespace {

/// Returns each node's counterpart.
Column<NodeId, NodeId> drop_contexts(const Profile& recording, Profile& flat) {
  const Graph& old = *recording.graph();
  Graph graph(old.self.width());
  std::map<std::pair<FunctionId, std::uint32_t>, NodeId> ids;
  Column<NodeId, NodeId> flat_id;
  for (const Node& node : old.nodes) {
    const auto [found, is_new] = ids.try_emplace({node.function, node.level});
    const FunctionView function = recording.symbols.view(node.function);
    if (is_new) {
      const FunctionId id = flat.symbols.intern_function(function.object, function.file, function.name);
      found->second = graph.nodes.push_back({id, node.level});
    }
    flat_id.push_back(found->second);
  }
  graph.self = old.self;
  graph.arcs = old.arcs;
  visit_node_references(graph, [&](NodeId& node) { node = flat_id[node]; });
  compact_rows(graph);
  flat.metrics = recording.metrics;
  flat.body = std::move(graph);
  return flat_id;
}

}  // namespace

ContextTree::ContextTree(const Profile& recording) : contexts(1) {
  const Graph& graph = *recording.graph();
  const std::size_t metric = recording.metrics.default_column();
  const Column<NodeId, NodeId> flat_id = drop_contexts(recording, flat);
  const Buckets arcs_of(graph.nodes.size(), graph.arcs.size(), [&](std::size_t arc) { return graph.arcs[arc].caller; });
  const CostMatrix entering = entering_costs(graph);
  const std::vector<NodeId> order = callers_first<NodeId>(
      graph.nodes.size(), arcs_of, [&](NodeId node) { return entering[node][metric] > 0; },
      [&](std::uint32_t arc) { return graph.arcs[arc].callee; });

  // The levels of a function that calls itself share their callees. The dearest caller is taken for the only one.
  Column<std::uint32_t, NodeId> context_of(graph.nodes.size());
  Column<std::uint32_t, NodeId> parent_of(graph.nodes.size());
  Column<Cost, NodeId> dearest(graph.nodes.size(), -1);
  for (const NodeId node : order) {
    context_of[node] = static_cast<std::uint32_t>(contexts.size());
    contexts.push_back({parent_of[node], flat_id[node]});
    for (const std::uint32_t arc : arcs_of[node]) {
      const NodeId callee = graph.arcs[arc].callee;
      if (graph.arcs.costs(arc)[metric] <= dearest[callee]) continue;
      dearest[callee] = graph.arcs.costs(arc)[metric];
      parent_of[callee] = context_of[node];
    }
  }
  for (const std::size_t row : graph.self.ids())
    contexts[context_of[graph.self[row].node]].self += graph.self.costs(row)[metric];
  for (std::size_t at = contexts.size(); at-- > 1;) {
    contexts[at].inclusive += contexts[at].self;
    contexts[contexts[at].parent].inclusive += contexts[at].inclusive;
  }
}

}  // namespace profkit
