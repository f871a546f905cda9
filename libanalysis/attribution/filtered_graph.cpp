#include "libanalysis/attribution/filtered_graph.h"

#include <cmath>
#include "libanalysis/support/buckets.h"

namespace profkit {

FilteredGraph::FilteredGraph(Profile& profile, Estimator estimator)
    : profile_(profile),
      graph_(*profile.graph()),
      provenance_(profile.metadata.provenance),
      estimator_(std::move(estimator)),
      guide_(profile.metrics.default_column()),
      network_(graph_),
      costs_(network_.measure(graph_)) {}

bool FilteredGraph::filter(const NodeSet& marked, KeptStacks kept) {
  if (costs_[guide_].has_negative_cost()) throw Error("a call graph with negative costs cannot be split by caller");
  if (kept == KeptStacks::up_to) move_calls_into_self_rows(marked);
  const Column<Fate> fates = replace_costs(GraphFilter(graph_, network_, marked, kept));
  const FunctionSet torn = torn_functions(fates);
  write_arcs(fates, torn);
  write_self_rows(fates, torn);
  write_node_marks(fates, torn);
  if (kept == KeptStacks::from) forget_levels_above(marked);
  return std::any_of(fates.begin(), fates.end(), [](const Fate& fate) { return !fate.is_whole && !fate.is_exact; });
}

Column<FilteredGraph::Fate> FilteredGraph::replace_costs(GraphFilter filter) {
  const bool was_total_exact = !std::exchange(provenance_.has_estimated_total, false);
  FilteredFlow kept_guide =
      filter.estimate(costs_[guide_], was_total_exact, {graph_, profile_.symbols, guide_}, estimator_);
  kept_calls_ = std::move(kept_guide.calls);
  Column<Fate> fates(network_.edges().size(), Fate{});
  const auto replace = [&](EdgeCosts& whole, FilteredFlow kept) {
    for (const std::size_t edge : fates.ids()) {
      const bool is_exact = kept.ranges[edge].is_exact();
      const bool is_same = is_exact && whole.ranges[edge].is_exact() && kept.costs[edge] == whole.costs[edge];
      fates[edge].is_whole &= is_same || kept.belongs[edge] == Belongs::all;
      fates[edge].is_exact &= is_exact;
    }
    provenance_.has_estimated_total |= !kept.is_total_exact;
    whole = {std::move(kept.costs), std::move(kept.ranges)};
  };
  for (std::size_t metric = 0; metric < costs_.size(); ++metric) {
    EdgeCosts& whole = costs_[metric];
    if (metric == guide_) continue;
    replace(whole, whole.has_negative_cost() ? filter.follow(whole, costs_[guide_], kept_guide)
                                             : filter.apply(whole, was_total_exact));
  }
  replace(costs_[guide_], std::move(kept_guide));
  return fates;
}

/// These rows say on which lines a pruned function's cost belongs. write_self_rows() scales them to that cost.
void FilteredGraph::move_calls_into_self_rows(const NodeSet& marked) {
  for (const std::size_t row : graph_.arcs.ids()) {
    const Arc& arc = graph_.arcs[row];
    if (marked[arc.caller])
      graph_.self.add({.node = arc.caller, .divided = arc.estimated || arc.divided, .position = arc.site},
                      graph_.arcs.costs(row));
  }
  for (const NodeId node : marked.ids()) {
    if (marked[node]) graph_.self.add({node});
  }
}

/// A function's divided rows add up to an exact figure only as long as all of them stay.
FunctionSet FilteredGraph::torn_functions(const Column<Fate>& fates) const {
  FunctionSet torn(profile_.symbols.functions().size());
  for (const std::size_t row : graph_.arcs.ids())
    torn[graph_.nodes[graph_.arcs[row].caller].function] |= graph_.arcs[row].divided && !fates[row].is_whole;
  for (const SelfCost& row : graph_.self)
    torn[graph_.nodes[row.node].function] |= row.divided && !fates[network_.self_edge(row.node)].is_whole;
  return torn;
}

void FilteredGraph::write_arcs(const Column<Fate>& fates, const FunctionSet& torn) {
  for (const std::size_t row : graph_.arcs.ids()) {
    Arc& arc = graph_.arcs[row];
    const std::span<Cost> costs = graph_.arcs.costs(row);
    for (std::size_t metric = 0; metric < costs.size(); ++metric) costs[metric] = costs_[metric].costs[row];
    if (!fates[row].is_whole || torn[graph_.nodes[arc.caller].function]) arc.estimated = !fates[row].is_exact;
    if (fates[row].is_whole) continue;
    const std::int64_t fewest_calls = arc.calls > 0 && any_cost(costs) ? 1 : 0;
    provenance_.has_estimated_calls |= graph_.counts_known && may_carry_cost(row);
    if (kept_calls_[row] < static_cast<double>(arc.calls)) arc.calls = std::llround(kept_calls_[row]);
    arc.calls = any_cost(costs) ? std::max(arc.calls, fewest_calls) : 0;
  }
}

void FilteredGraph::write_self_rows(const Column<Fate>& fates, const FunctionSet& torn) {
  const Buckets rows_of = self_rows_by_node(graph_);
  std::vector<Cost> before(costs_.size());
  for (const NodeId node : graph_.nodes.ids()) {
    const std::size_t edge = network_.self_edge(node);
    const std::span<const std::uint32_t> rows = rows_of[node];
    const auto is_elsewhere = [&](std::uint32_t row) {
      return graph_.self[row].position != graph_.self[rows.front()].position && any_cost(graph_.self.costs(row));
    };
    const bool has_several_places = std::any_of(rows.begin(), rows.end(), is_elsewhere);
    std::fill(before.begin(), before.end(), 0);
    for (const std::uint32_t row : rows) add_costs(before, graph_.self.costs(row));
    bool is_rescaled = false;
    for (std::size_t metric = 0; metric < costs_.size(); ++metric) {
      if (before[metric] == costs_[metric].costs[edge]) continue;
      is_rescaled = true;
      set_self_cost(graph_, rows, metric, costs_[metric].costs[edge]);
    }
    if (fates[edge].is_whole && !is_rescaled && !torn[graph_.nodes[node].function]) continue;
    for (const std::uint32_t row : rows) {
      SelfCost& self = graph_.self[row];
      const bool may_lack_calls = self.estimated && graph_.nodes[node].may_call_more;
      self.divided |=
          fates[edge].is_exact && (may_lack_calls || (has_several_places && (self.estimated || is_rescaled)));
      self.estimated = !fates[edge].is_exact;
    }
  }
}

void FilteredGraph::write_node_marks(const Column<Fate>& fates, const FunctionSet& torn) {
  Column<Fate> in(network_.vertex_count(), Fate{});
  Column<Fate> out(network_.vertex_count(), Fate{});
  for (const std::size_t edge : fates.ids()) {
    const auto [from, to] = network_.edges()[edge];
    for (Fate* side : {&out[from], &in[to]}) {
      side->is_whole &= fates[edge].is_whole;
      side->is_exact &= fates[edge].is_exact;
    }
  }
  // Either side of a node tells what passes through it.
  const auto is_known = [](const Fate& side) { return side.is_whole || side.is_exact; };
  for (const NodeId id : graph_.nodes.ids()) {
    Node& node = graph_.nodes[id];
    node.is_estimated |= !is_known(in[row_of(id)]) && !is_known(out[row_of(id)]);
    node.may_be_root = !fates[network_.entering_edge(id)].is_exact;
  }
  const bool is_any_torn = has_any(torn);
  for (std::size_t edge = network_.first_crossing_edge(); edge < fates.size(); ++edge) {
    const auto [from, to] = network_.edges()[edge];
    Node& node = graph_.nodes[static_cast<NodeId>(to == network_.crossing() ? from : to)];
    if (to == network_.crossing()) {
      node.may_call_more = may_carry_cost(edge) && (node.may_call_more || torn[node.function]);
    } else {
      node.may_have_more_callers = may_carry_cost(edge) && (node.may_have_more_callers || is_any_torn);
    }
  }
}

/// A function whose outermost activation was dropped no longer has true levels.
void FilteredGraph::forget_levels_above(const NodeSet& marked) {
  Column<bool> leads_to_mark(network_.vertex_count());
  std::copy(marked.begin(), marked.end(), leads_to_mark.begin());
  leads_to_mark = Digraph(network_.vertex_count(), network_.edges()).reversed().reachable_from(leads_to_mark);
  FunctionSet was_above(profile_.symbols.functions().size());
  FunctionSet is_nested(was_above.size());
  for (const NodeId id : graph_.nodes.ids()) {
    const Node& node = graph_.nodes[id];
    was_above[node.function] |= leads_to_mark[row_of(id)] && !marked[id];
    is_nested[node.function] |= node.level > Node::kOutermost;
  }
  for (Node& node : graph_.nodes) {
    if (was_above[node.function] && is_nested[node.function]) node.level = Node::kAnyLevel;
  }
}

bool FilteredGraph::may_carry_cost(std::size_t edge) const {
  const auto is_nonzero = [&](const EdgeCosts& metric) {
    return metric.ranges[edge].low != 0 || metric.ranges[edge].high != 0;
  };
  return std::any_of(costs_.begin(), costs_.end(), is_nonzero);
}

NodeSet FilteredGraph::living_nodes() const {
  NodeSet alive(graph_.nodes.size());
  for (std::size_t edge = 0; edge < network_.edges().size(); ++edge) {
    if (!may_carry_cost(edge)) continue;
    const auto [from, to] = network_.edges()[edge];
    for (const Network::Vertex end : {from, to}) {
      if (network_.is_node(end)) alive[static_cast<NodeId>(end)] = true;
    }
  }
  return alive;
}

void FilteredGraph::drop_dead_rows() {
  const NodeSet alive = living_nodes();
  graph_.self.erase_if([&](std::size_t row) {
    const SelfCost& self = graph_.self[row];
    // A divided row also stands for the calls that a guess may have kept from its line.
    const bool is_in_doubt =
        self.divided ? alive[self.node] : self.estimated && may_carry_cost(network_.self_edge(self.node));
    return !is_in_doubt && !any_cost(graph_.self.costs(row));
  });
  // Cost does not tell whether calls that have none lie on the kept stacks.
  for (const std::size_t row : graph_.arcs.ids()) {
    const Arc& arc = graph_.arcs[row];
    provenance_.has_estimated_calls |= arc.calls > 0 && alive[arc.callee] && !may_carry_cost(row);
  }
  graph_.arcs.erase_if([&](std::size_t row) { return !may_carry_cost(row); });
  graph_.jumps.erase_if([&](const Jump& jump) { return !alive[jump.from] || !alive[jump.to]; });
  for (const NodeId node : graph_.nodes.ids()) {
    if (alive[node]) {
      graph_.self.add({node});
    } else {
      graph_.nodes[node] = graph_.nodes[node].without_marks();
    }
  }
}

}  // namespace profkit
