#include "libanalysis/engines/self_calls.h"

#include <cmath>
#include <vector>

namespace profkit {
namespace {

/// Takes what is owed out of `costs`, as far as they reach.
std::vector<Cost> take(std::span<Cost> costs, std::span<Cost> owed) {
  std::vector<Cost> taken(costs.size());
  for (std::size_t metric = 0; metric < costs.size(); ++metric) {
    taken[metric] = std::clamp<Cost>(owed[metric], 0, std::max<Cost>(costs[metric], 0));
    costs[metric] -= taken[metric];
    owed[metric] -= taken[metric];
  }
  return taken;
}

/// Leaves a function that calls itself one node for each label set and kind of level.
void merge_nodes(Graph& graph, const FunctionSet& functions) {
  const auto function_of = [&](NodeId node) { return graph.nodes[node].function; };
  FunctionSet calls_itself(functions.size());
  FunctionSet is_estimated(functions.size());
  for (const Arc& arc : graph.arcs)
    calls_itself[function_of(arc.caller)] |= function_of(arc.caller) == function_of(arc.callee);
  for (const Node& node : graph.nodes) is_estimated[node.function] |= node.is_estimated;
  Column<Node, NodeId> nodes = graph.nodes;
  for (Node& node : nodes) {
    if (!functions[node.function] || !calls_itself[node.function]) continue;
    node = {node.function, std::min(node.level, Node::kOutermost + 1), StringId::none, node.labels,
            is_estimated[node.function]};
  }
  replace_nodes(graph, nodes);
}

}  // namespace

// What the outermost activation passed to a nested one, it now spends itself: so much moves up from that node's rows.
void remove_self_calls(Graph& graph, const FunctionSet& functions) {
  merge_nodes(graph, functions);
  CostMatrix owed(graph.arcs.width(), graph.nodes.size());
  Column<NodeId, NodeId> creditor(graph.nodes.size());
  graph.arcs.erase_if([&](std::size_t row) {
    const Arc& arc = graph.arcs[row];
    const FunctionId function = graph.nodes[arc.caller].function;
    if (!functions[function] || function != graph.nodes[arc.callee].function) return false;
    // Only an estimate can make a function call its own outermost activation.
    graph.nodes[arc.callee].is_estimated |= graph.nodes[arc.callee].level == Node::kOutermost;
    if (arc.caller != arc.callee) {
      add_costs(owed[arc.callee], graph.arcs.costs(row));
      creditor[arc.callee] = arc.caller;
    }
    return true;
  });
  for (const std::size_t row : graph.self.ids()) {
    const SelfCost self = graph.self[row];
    if (!any_cost(owed[self.node])) continue;
    const std::vector<Cost> taken = take(graph.self.costs(row), owed[self.node]);
    graph.self.add({creditor[self.node], self.estimated, self.position}, taken);
    if (!any_cost(graph.self.costs(row))) graph.self[row].node = creditor[self.node];
  }
  for (const std::size_t row : graph.arcs.ids()) {
    Arc moved = graph.arcs[row];
    if (!any_cost(owed[moved.caller])) continue;
    const auto before = static_cast<double>(graph.arcs.costs(row).front());
    const std::vector<Cost> taken = take(graph.arcs.costs(row), owed[moved.caller]);
    moved.caller = creditor[moved.caller];
    if (!any_cost(graph.arcs.costs(row)) || !any_cost(taken)) {
      if (any_cost(taken)) graph.arcs[row] = moved;
      add_costs(graph.arcs.costs(row), taken);
      continue;
    }
    moved.calls =
        std::llround(static_cast<double>(moved.calls) * static_cast<double>(taken.front()) / std::max(before, 1.0));
    graph.arcs[row].calls -= moved.calls;
    graph.arcs.add(moved, taken);
  }
  compact_rows(graph);
}

}  // namespace profkit
