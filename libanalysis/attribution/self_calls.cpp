#include "libanalysis/attribution/self_calls.h"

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
  const FunctionSet calls_itself = directly_recursive_functions(graph, functions.size());
  Column<Node, NodeId> nodes = graph.nodes;
  for (Node& node : nodes) {
    if (!functions[node.function] || !calls_itself[node.function]) continue;
    node.level = std::min(node.level, Node::kOutermost + 1);
    node.context = StringId::none;
    node.inline_site = 0;
  }
  replace_nodes(graph, nodes);
}

/// Marks what the removal can only guess at. If a nested node is called both by its own function and by another, the
/// graph does not tell which of its rows belong to which.
void mark_guesses(Graph& graph, const FunctionSet& functions) {
  FunctionSet may_call_more(functions.size());
  for (const Node& node : graph.nodes) may_call_more[node.function] |= node.may_call_more;

  NodeSet has_own_caller(graph.nodes.size());
  NodeSet has_other_caller(graph.nodes.size());
  for (const Arc& arc : graph.arcs) {
    Node& callee = graph.nodes[arc.callee];
    const bool is_own = functions[callee.function] && graph.nodes[arc.caller].function == callee.function;
    (is_own ? has_own_caller : has_other_caller)[arc.callee] = true;
    callee.is_estimated |= is_own && (arc.estimated || callee.level == Node::kOutermost);
  }
  FunctionSet is_guessed(functions.size());
  for (const NodeId id : graph.nodes.ids()) {
    Node& node = graph.nodes[id];
    if (!functions[node.function] || node.level == Node::kOutermost) continue;
    const bool may_have_unlisted = may_call_more[node.function] && node.may_have_more_callers;
    node.is_estimated |= may_have_unlisted;
    const bool is_mixed = (has_own_caller[id] || may_have_unlisted) &&
                          (has_other_caller[id] || node.may_have_more_callers || node.may_be_root);
    is_guessed[node.function] |= is_mixed && node.level != Node::kAnyLevel;
  }
  for (const NodeId id : graph.nodes.ids()) {
    Node& node = graph.nodes[id];
    if (!is_guessed[node.function]) continue;
    node.is_estimated |= node.level != Node::kOutermost;
    node.may_call_more = may_call_more[node.function];
    graph.self.add({.node = id, .divided = true});
  }
  for (SelfCost& row : graph.self) row.divided |= is_guessed[graph.nodes[row.node].function];
  for (Arc& arc : graph.arcs) arc.divided |= is_guessed[graph.nodes[arc.caller].function];
}

}  // namespace

// What the outermost activation passed to a nested one, it now spends itself: so much moves up from that node's rows.
void remove_self_calls(Graph& graph, const FunctionSet& functions) {
  merge_nodes(graph, functions);
  mark_guesses(graph, functions);
  CostMatrix owed(graph.arcs.width(), graph.nodes.size());
  Column<NodeId, NodeId> creditor(graph.nodes.size());
  graph.arcs.erase_if([&](std::size_t row) {
    const Arc& arc = graph.arcs[row];
    const FunctionId function = graph.nodes[arc.caller].function;
    if (!functions[function] || function != graph.nodes[arc.callee].function) return false;

    if (arc.caller != arc.callee) {
      add_costs(owed[arc.callee], graph.arcs.costs(row));
      creditor[arc.callee] = arc.caller;
      graph.nodes[arc.caller].may_call_more |= graph.nodes[arc.callee].may_call_more;
    }
    return true;
  });
  for (const std::size_t row : graph.self.ids()) {
    const SelfCost self = graph.self[row];
    if (!any_cost(owed[self.node])) continue;
    const std::vector<Cost> taken = take(graph.self.costs(row), owed[self.node]);
    graph.self.add({creditor[self.node], self.estimated, self.divided, self.position}, taken);
    if (!any_cost(graph.self.costs(row)) && !self.divided) graph.self[row].node = creditor[self.node];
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
