#include "libanalysis/engines/cut.h"

#include <cmath>
#include "libanalysis/engines/subflow.h"

namespace profkit {
namespace {

Column<bool> open_vertices(const Network& network, const NodeSet& marked) {
  Column<bool> is_open(network.vertex_count(), true);
  std::copy(marked.begin(), marked.end(), is_open.begin());
  return is_open;
}

Cost scaled(Cost cost, Cost part, Cost whole) {
  if (part == whole || part == 0) return part == 0 ? 0 : cost;
  return std::llround(static_cast<double>(cost) * static_cast<double>(part) /
                      static_cast<double>(std::max(whole, part)));
}

}  // namespace

Cut::Cut(Graph& graph, const Network& network, std::vector<Flows>& flows, std::size_t guide, NodeSet marked)
    : graph_(graph), network_(network), flows_(flows), guide_(guide), marked_(std::move(marked)) {
  if (flows[guide].has_negative_cost()) throw Error("a call graph with negative costs cannot be split by caller");
}

void Cut::select(Select::Keep keep) {
  replace_flows([&](const Flows& whole) {
    Flows kept = below(whole);
    const Flows above = remainder(whole, kept);
    if (keep == Select::Keep::from) {
      sum_first_arrivals(above, kept, &Network::entering_edge);
      return kept;
    }
    const Flows leading = leading_to_marks(above);
    if (keep == Select::Keep::avoiding) return remainder(above, leading);
    for (const std::size_t edge : kept.costs.ids()) {
      kept.costs[edge] += leading.costs[edge];
      kept.ranges[edge] += leading.ranges[edge];
      kept.ranges[edge].high = std::min(kept.ranges[edge].high, whole.ranges[edge].high);
    }
    return kept;
  });
  if (keep == Select::Keep::from) forget_levels_above_marks();
}

void Cut::fold_below() {
  move_calls_into_self_rows();
  replace_flows([&](const Flows& whole) {
    const Flows above = remainder(whole, below(whole));
    Flows kept = above;
    sum_first_arrivals(above, kept, &Network::self_edge);
    return kept;
  });
}

template <typename Keep>
void Cut::replace_flows(Keep keep) {
  const std::vector<Flows> old = flows_;
  for (Flows& flows : flows_) {
    if (flows.has_negative_cost()) continue;
    flows = keep(flows);
    // After an earlier estimate, the flow may be unable to do what is certain. Certainty wins.
    for (const std::size_t edge : flows.costs.ids()) {
      flows.costs[edge] = std::max(flows.ranges[edge].low, std::min(flows.costs[edge], flows.ranges[edge].high));
    }
  }
  // A metric with negative costs, such as memory that is freed, is no flow. It follows the guide.
  for (std::size_t metric = 0; metric < flows_.size(); ++metric) {
    if (!old[metric].has_negative_cost()) continue;
    auto& [costs, ranges] = flows_[metric];
    for (const std::size_t edge : costs.ids()) {
      const Cost whole = old[guide_].costs[edge];
      const Cost part = flows_[guide_].costs[edge];
      costs[edge] = scaled(costs[edge], part, whole);
      const bool is_exact = part == 0 || part == whole;
      ranges[edge] = is_exact ? Range{costs[edge], costs[edge]} : Range{costs[edge] - 1, costs[edge] + 1};
    }
  }
  write_rows(old);
}

Flows Cut::below(const Flows& whole) const {
  Column<std::uint32_t> functions(network_.vertex_count(), Digraph::kNoLabel);
  for (const NodeId node : marked_.ids()) {
    if (marked_[node]) functions[row_of(node)] = static_cast<std::uint32_t>(graph_.nodes[node].function);
  }
  const Column<std::uint32_t> marks_above = Digraph(network_.vertex_count(), network_.edges()).spread_labels(functions);
  SubflowQuestion question{network_.edges(), Column<Belongs>(network_.edges().size()),
                           open_vertices(network_, marked_)};
  for (const NodeId node : marked_.ids()) {
    question.belongs[network_.entering_edge(node)] = Belongs::none;
    if (marked_[node])
      question.belongs[network_.self_edge(node)] = question.belongs[network_.unspent_edge(node)] = Belongs::all;
  }
  for (const std::size_t row : graph_.arcs.ids()) {
    const Arc& arc = graph_.arcs[row];
    // Recursion levels tell whether a call of a marked function comes from below itself.
    const std::uint32_t level = marked_[arc.callee] ? graph_.nodes[arc.callee].level : Node::kAnyLevel;
    if (marked_[arc.caller] || level > Node::kOutermost) {
      question.belongs[row] = Belongs::all;
    } else if (level == Node::kOutermost && marks_above[row_of(arc.callee)] != Digraph::kSeveralLabels) {
      question.belongs[row] = Belongs::none;
    }
  }
  return trace_subflow(std::move(question), whole);
}

/// The same question as below(), against the direction of the arcs.
Flows Cut::leading_to_marks(const Flows& above) const {
  std::vector<Digraph::Edge> reversed;
  Column<Belongs> belongs;
  for (const auto& [from, to] : network_.edges()) {
    reversed.emplace_back(to, from);
    belongs.push_back(to == network_.sink() ? Belongs::none
                                            : (marked_[static_cast<NodeId>(to)] ? Belongs::all : Belongs::unknown));
  }
  return trace_subflow({reversed, std::move(belongs), open_vertices(network_, marked_)}, above);
}

/// Puts on one edge of each marked node what reaches it with no mark on the stack.
void Cut::sum_first_arrivals(const Flows& above, Flows& result, std::size_t (Network::*edge_of)(NodeId) const) const {
  for (const NodeId node : marked_.ids()) {
    if (marked_[node]) result.ranges[(network_.*edge_of)(node)] = {};
  }
  for (const std::size_t edge : above.costs.ids()) {
    const auto [from, to] = network_.edges()[edge];
    const auto node = static_cast<NodeId>(to);
    if (to == network_.sink() || !marked_[node] || (from != network_.source() && marked_[static_cast<NodeId>(from)]))
      continue;
    result.costs[(network_.*edge_of)(node)] += above.costs[edge];
    result.ranges[(network_.*edge_of)(node)] += above.ranges[edge];
  }
}

/// These rows say on which lines a pruned function's cost belongs. write_rows() scales them to that cost.
void Cut::move_calls_into_self_rows() {
  for (const std::size_t row : graph_.arcs.ids()) {
    const Arc& arc = graph_.arcs[row];
    if (marked_[arc.caller]) graph_.self.add({arc.caller, false, arc.site}, graph_.arcs.costs(row));
  }
  for (const NodeId node : marked_.ids()) {
    if (marked_[node]) graph_.self.add({node});
  }
}

/// A function whose outermost activation was cut away no longer has true levels.
void Cut::forget_levels_above_marks() {
  const Column<bool> leads_to_mark = [&] {
    Column<bool> marks(network_.vertex_count());
    std::copy(marked_.begin(), marked_.end(), marks.begin());
    return Digraph(network_.vertex_count(), network_.edges()).reversed().reachable_from(std::move(marks));
  }();
  FunctionSet was_above, is_nested;
  for (const NodeId id : graph_.nodes.ids()) {
    const Node& node = graph_.nodes[id];
    for (FunctionSet* set : {&was_above, &is_nested}) set->resize(std::max(set->size(), row_of(node.function) + 1));
    was_above[node.function] |= leads_to_mark[row_of(id)] && !marked_[id];
    is_nested[node.function] |= node.level > Node::kOutermost;
  }
  for (Node& node : graph_.nodes) {
    if (was_above[node.function] && is_nested[node.function]) node.level = Node::kAnyLevel;
  }
}

void Cut::write_rows(const std::vector<Flows>& old) {
  const auto is_estimated = [&](std::size_t edge) {
    return std::any_of(flows_.begin(), flows_.end(),
                       [&](const Flows& flows) { return !flows.ranges[edge].is_exact(); });
  };
  for (const std::size_t row : graph_.arcs.ids()) {
    Arc& arc = graph_.arcs[row];
    for (std::size_t metric = 0; metric < flows_.size(); ++metric)
      graph_.arcs.costs(row)[metric] = flows_[metric].costs[row];
    const std::int64_t least = arc.calls > 0 && any_cost(graph_.arcs.costs(row)) ? 1 : 0;
    arc.calls = std::max(scaled(arc.calls, flows_[guide_].costs[row], old[guide_].costs[row]), least);
    arc.estimated |= is_estimated(row);
    graph_.nodes[arc.caller].is_estimated |= is_estimated(row);
  }
  const Buckets rows_of(graph_.nodes.size(), graph_.self.size(),
                        [&](std::size_t row) { return graph_.self[row].node; });
  for (const NodeId node : graph_.nodes.ids()) {
    const std::span<const std::uint32_t> rows = rows_of[node];
    const std::size_t edge = network_.self_edge(node);
    for (std::size_t metric = 0; metric < flows_.size(); ++metric) {
      if (flows_[metric].costs[edge] == old[metric].costs[edge] && !marked_[node]) continue;
      set_self_cost(graph_, rows, metric, flows_[metric].costs[edge]);
    }
    if (!is_estimated(edge)) continue;
    graph_.nodes[node].is_estimated = true;
    for (const std::uint32_t row : rows) graph_.self[row].estimated = true;
  }
}

}  // namespace profkit
