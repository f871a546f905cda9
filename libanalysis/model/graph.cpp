#include "libanalysis/model/graph.h"

#include <tuple>

#include "libanalysis/support/apportion.h"
#include "libanalysis/support/buckets.h"

namespace profkit {
namespace {

NodeId owner_of(const SelfCost& row) { return row.node; }
NodeId owner_of(const Arc& row) { return row.caller; }
NodeId owner_of(const Jump& row) { return row.from; }

auto order_of(const Position& p) { return std::tie(p.address, p.file, p.line); }
auto order_of(const SelfCost& row) {
  return std::tuple_cat(order_of(row.position), std::tie(row.estimated, row.divided));
}
auto order_of(const Arc& row) {
  return std::tuple_cat(order_of(row.site), std::tie(row.callee, row.estimated, row.divided, row.may_be_more));
}
auto order_of(const Jump& row) {
  return std::tuple_cat(order_of(row.source), order_of(row.target), std::tie(row.to, row.conditional));
}

/// Calls `visit(row, repeats_previous)` for all rows in sorted order.
template <typename Rows, typename Visit>
void visit_sorted(const Rows& rows, std::size_t node_count, Visit visit) {
  Buckets by_node(node_count, rows.size(), [&](std::size_t row) { return owner_of(rows[row]); });
  const auto before = [&](std::uint32_t a, std::uint32_t b) {
    const auto order = order_of(rows[a]) <=> order_of(rows[b]);
    return std::is_lt(order) || (std::is_eq(order) && a < b);
  };
  for (std::size_t node = 0; node < node_count; ++node) {
    const std::span<std::uint32_t> bucket = by_node[node];
    if (!std::is_sorted(bucket.begin(), bucket.end(), before)) std::sort(bucket.begin(), bucket.end(), before);
    for (std::size_t i = 0; i < bucket.size(); ++i) {
      visit(bucket[i], i > 0 && order_of(rows[bucket[i]]) == order_of(rows[bucket[i - 1]]));
    }
  }
}

template <typename Row>
CostTable<Row> compacted(const CostTable<Row>& rows, std::size_t node_count) {
  CostTable<Row> result(rows.width());
  visit_sorted(rows, node_count, [&](std::size_t row, bool repeats) {
    if (!repeats) return result.add(rows[row], rows.costs(row));
    add_costs(result.costs(result.size() - 1), rows.costs(row));
    if constexpr (std::is_same_v<Row, Arc>) add_cost(result[result.size() - 1].calls, rows[row].calls);
  });
  return result;
}

}  // namespace

void compact_rows(Graph& graph) {
  graph.self = compacted(graph.self, graph.nodes.size());
  graph.arcs = compacted(graph.arcs, graph.nodes.size());
  Column<Jump> jumps;
  visit_sorted(graph.jumps, graph.nodes.size(), [&](std::size_t row, bool repeats) {
    if (repeats) {
      add_cost(jumps.back().executed, graph.jumps[row].executed);
      add_cost(jumps.back().taken, graph.jumps[row].taken);
    } else {
      jumps.push_back(graph.jumps[row]);
    }
  });
  graph.jumps = std::move(jumps);
}

void replace_nodes(Graph& graph, const Column<Node, NodeId>& replacement) {
  Column<bool, NodeId> used(replacement.size());
  visit_node_references(graph, [&](NodeId node) { used[node] = true; });

  InternTable<Node, NodeId> distinct;
  Column<NodeId, NodeId> new_id(replacement.size());
  Column<Node, NodeId> nodes;
  for (const NodeId node : replacement.ids()) {
    if (!used[node]) continue;
    new_id[node] = distinct.intern(replacement[node].without_marks());
    if (nodes.size() < distinct.size()) nodes.push_back(replacement[node]);
    nodes[new_id[node]].add_marks_of(replacement[node]);
  }
  visit_node_references(graph, [&](NodeId& node) { node = new_id[node]; });
  graph.nodes = std::move(nodes);
}

void drop_unused_nodes(Graph& graph) {
  NodeSet used(graph.nodes.size());
  visit_node_references(graph, [&](NodeId node) { used[node] = true; });
  Column<NodeId, NodeId> new_id(used.size());
  Column<Node, NodeId> nodes;
  for (const NodeId node : used.ids()) {
    if (used[node]) new_id[node] = nodes.push_back(graph.nodes[node]);
  }
  visit_node_references(graph, [&](NodeId& node) { node = new_id[node]; });
  graph.nodes = std::move(nodes);
}

void replace_functions(Graph& graph, const Column<FunctionId, FunctionId>& replacement) {
  // Nodes can meet only where functions do.
  Column<std::optional<FunctionId>, FunctionId> origin;
  bool has_meeting = false;
  for (Node& node : graph.nodes) {
    const FunctionId old = node.function;
    if (row_of(old) < replacement.size()) node.function = replacement[old];
    origin.resize(std::max(origin.size(), row_of(node.function) + 1));
    has_meeting |= std::exchange(origin[node.function], old).value_or(old) != old;
  }
  if (has_meeting) replace_nodes(graph, graph.nodes);
}

void set_self_cost(Graph& graph, std::span<const std::uint32_t> rows, std::size_t metric, Cost cost) {
  const auto cost_of = [&](std::size_t i) -> Cost& { return graph.self.costs(rows[i])[metric]; };
  Cost sum = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) add_cost(sum, cost_of(i));
  if (sum == cost) return;
  apportion(
      cost, rows.size(), [&](std::size_t i) { return std::abs(static_cast<double>(cost_of(i))); },
      [&](std::size_t i, Cost part) { cost_of(i) = part; });
}

CostMatrix entering_costs(const Graph& graph) {
  CostMatrix entering(graph.self.width(), graph.nodes.size());
  for (const std::size_t row : graph.self.ids()) add_costs(entering[graph.self[row].node], graph.self.costs(row));
  for (const std::size_t row : graph.arcs.ids()) {
    const std::span<const Cost> costs = graph.arcs.costs(row);
    add_costs(entering[graph.arcs[row].caller], costs);
    const std::span<Cost> callee = entering[graph.arcs[row].callee];
    for (std::size_t metric = 0; metric < costs.size(); ++metric) add_cost(callee[metric], -costs[metric]);
  }
  return entering;
}

bool has_estimates(const Graph& graph) {
  const auto is_estimated = [](const auto& row) { return row.estimated; };
  const auto has_mark = [](const Node& node) { return node.has_estimated_flow(); };
  return std::any_of(graph.nodes.begin(), graph.nodes.end(), has_mark) ||
         std::any_of(graph.arcs.begin(), graph.arcs.end(), is_estimated) ||
         std::any_of(graph.self.begin(), graph.self.end(), is_estimated);
}

bool has_divided_rows(const Graph& graph) {
  const auto is_divided = [](const auto& row) { return row.divided; };
  return std::any_of(graph.arcs.begin(), graph.arcs.end(), is_divided) ||
         std::any_of(graph.self.begin(), graph.self.end(), is_divided);
}

void doubt_all_open_pairs(Graph& graph, std::size_t function_count) {
  FunctionSet may_call_more(function_count);
  FunctionSet may_have_more_callers(function_count);
  for (const Node& node : graph.nodes) {
    may_call_more[node.function] |= node.may_call_more;
    may_have_more_callers[node.function] |= node.may_have_more_callers;
  }
  for (Arc& arc : graph.arcs) {
    arc.may_be_more = !arc.estimated && may_call_more[graph.nodes[arc.caller].function] &&
                      may_have_more_callers[graph.nodes[arc.callee].function];
  }
}

NodeSet nodes_with_guessed_shares(const Graph& graph) {
  NodeSet guessed(graph.nodes.size());
  for (const SelfCost& row : graph.self) guessed[row.node] |= row.divided;
  for (const Arc& arc : graph.arcs) guessed[arc.caller] |= arc.divided;
  Column<std::uint32_t, FunctionId> node_counts;
  for (const Node& node : graph.nodes) {
    node_counts.resize(std::max(node_counts.size(), row_of(node.function) + 1));
    ++node_counts[node.function];
  }
  for (const NodeId node : guessed.ids()) guessed[node] &= node_counts[graph.nodes[node].function] > 1;
  return guessed;
}

FunctionSet directly_recursive_functions(const Graph& graph, std::size_t function_count) {
  FunctionSet recursive(function_count);
  for (const Arc& arc : graph.arcs) {
    const FunctionId caller = graph.nodes[arc.caller].function;
    recursive[caller] |= caller == graph.nodes[arc.callee].function;
  }
  return recursive;
}

}  // namespace profkit
