#include "libanalysis/attribution/graph_filter.h"

#include <cmath>

#include "libanalysis/attribution/part_estimate.h"
#include "libanalysis/support/apportion.h"

namespace profkit {

namespace {

/// `cost` times `part` over `whole`, but at most `cost`.
Cost scaled_cost(Cost cost, Cost part, Cost whole) {
  if (part == 0) return 0;
  if (part >= whole) return cost;
  return std::llround(static_cast<double>(cost) * static_cast<double>(part) / static_cast<double>(whole));
}

Column<double> fractions_of(const EdgeCosts& part, const EdgeCosts& whole) {
  Column<double> fractions(part.costs.size());
  for (const std::size_t edge : fractions.ids())
    fractions[edge] = static_cast<double>(part.costs[edge]) / std::max(static_cast<double>(whole.costs[edge]), 1.0);
  return fractions;
}

/// It aims at these fractions of each edge.
MeetingWeigher weigher_towards(const Column<double>& fractions, const EdgeCosts& whole) {
  return [&](const Meeting& meeting) {
    std::vector<double> weights;
    for (const std::uint32_t edge : meeting.leaving) {
      const double wanted = fractions[edge] * static_cast<double>(whole.costs[edge]);
      weights.push_back(std::max(wanted - static_cast<double>(meeting.part[edge]), 0.0));
    }
    return weights;
  };
}

PartialFlow avoiding_marks(const PartialFlow& above, PartialFlow leading) {
  PartialFlow avoiding = remainder(above, std::move(leading));
  for (const std::size_t edge : avoiding.belongs.ids()) {
    Belongs& own = avoiding.belongs[edge];
    if (own == Belongs::all || above.belongs[edge] == Belongs::none) own = above.belongs[edge];
  }
  return avoiding;
}

}  // namespace

GraphFilter::GraphFilter(const Graph& graph, const Network& network, const NodeSet& marked, KeptStacks kept)
    : graph_(graph), network_(network), kept_(kept), is_open_(network.vertex_count()) {
  is_open_[network.source()] = true;
  is_open_[network.sink()] = true;
  for (const NodeId node : marked.ids()) {
    is_open_[row_of(node)] = marked[node];
    if (marked[node]) marked_.push_back(node);
  }
}

FilteredFlow GraphFilter::estimate(const EdgeCosts& whole, bool is_total_exact, const CallEvidence& evidence,
                                   const Estimator& estimator) {
  Column<double> calls;
  for (const Arc& arc : graph_.arcs) calls.push_back(static_cast<double>(arc.calls));
  std::optional<DownwardEstimate> down;
  PartialFlow below = below_marks(whole, [&] {
    down.emplace(CountedFlow{evidence, network_, whole.costs, calls}, estimator);
    return std::bind_front(&DownwardEstimate::weigh, &*down);
  });
  guide_below_ = fractions_of(below, whole);
  const PartialFlow above = remainder(whole, below);
  for (const std::size_t arc : calls.ids()) calls[arc] -= down->calls_of(arc, below.costs[arc]);

  PartialFlow leading;
  if (looks_up()) {
    UpwardEstimate up({evidence, network_, above.costs, calls}, estimator);
    leading = leading_to_marks(above, std::bind_front(&UpwardEstimate::weigh, &up));
    guide_leading_ = fractions_of(leading, above);
    for (const std::size_t arc : calls.ids()) calls[arc] *= 1 - guide_leading_[arc];
  }
  if (kept_ == KeptStacks::from || kept_ == KeptStacks::through) {
    for (const std::size_t arc : calls.ids()) calls[arc] = static_cast<double>(graph_.arcs[arc].calls) - calls[arc];
  }
  FilteredFlow result = keep(whole, std::move(below), above, std::move(leading), is_total_exact);
  result.calls = std::move(calls);
  return result;
}

FilteredFlow GraphFilter::apply(const EdgeCosts& whole, bool is_total_exact) const {
  PartialFlow below = below_marks(whole, [&] { return weigher_towards(guide_below_, whole); });
  const PartialFlow above = remainder(whole, below);
  PartialFlow leading = looks_up() ? leading_to_marks(above, weigher_towards(guide_leading_, above)) : PartialFlow();
  return keep(whole, std::move(below), above, std::move(leading), is_total_exact);
}

FilteredFlow GraphFilter::keep(const EdgeCosts& whole, PartialFlow below, const PartialFlow& above, PartialFlow leading,
                               bool is_total_exact) const {
  FilteredFlow result;
  if (kept_ == KeptStacks::from) {
    result = {std::move(below)};
    put_first_arrivals(above, result, &Network::entering_edge);
  } else if (kept_ == KeptStacks::up_to) {
    result = {above};
    put_first_arrivals(above, result, &Network::self_edge);
    leave_unspent(below, result);
  } else if (kept_ == KeptStacks::avoiding) {
    result = {avoiding_marks(above, std::move(leading))};
  } else {
    result = {remainder(whole, avoiding_marks(above, std::move(leading)))};
  }
  judge_total(above, whole, is_total_exact, result);
  return result;
}

Column<Belongs> GraphFilter::known_to_be_below(bool trusts_levels) const {
  Column<std::uint32_t> functions(network_.vertex_count(), Digraph::kNoLabel);
  for (const NodeId node : marked_) functions[row_of(node)] = static_cast<std::uint32_t>(graph_.nodes[node].function);
  const auto leads_to_node = [&](const Digraph::Edge& edge) {
    return edge.first != network_.source() && edge.second != network_.sink();
  };
  std::vector<Digraph::Edge> calls;
  std::copy_if(network_.edges().begin(), network_.edges().end(), std::back_inserter(calls), leads_to_node);
  const Column<std::uint32_t> marks_above = Digraph(network_.vertex_count(), std::move(calls)).spread_labels(functions);

  Column<Belongs> belongs;
  for (const auto& [from, to] : network_.edges()) {
    // Recursion levels tell whether a call of a marked function comes from below itself.
    const std::uint32_t level =
        trusts_levels && is_marked(to) ? graph_.nodes[static_cast<NodeId>(to)].level : Node::kAnyLevel;
    const bool is_first_mark = level == Node::kOutermost && marks_above[to] != Digraph::kSeveralLabels;
    const bool is_entry = from == network_.source();
    if (!is_entry && (is_marked(from) || level > Node::kOutermost)) {
      belongs.push_back(Belongs::all);
    } else {
      belongs.push_back(is_entry || is_first_mark ? Belongs::none : Belongs::unknown);
    }
  }
  return belongs;
}

PartialFlow GraphFilter::below_marks(const EdgeCosts& whole,
                                     const std::function<MeetingWeigher()>& make_weigher) const {
  // An earlier estimate, or a recording that began inside a recursion, can be at odds with the levels. Without them
  // there is always an answer, since any flow falls into paths and cycles.
  for (const bool trusts_levels : {true, false}) {
    if (auto below = trace_part({network_.edges(), known_to_be_below(trusts_levels), is_open_, make_weigher()}, whole))
      return *std::move(below);
  }
  throw std::logic_error("the call graph is out of balance");
}

/// What leads to a mark is found like what runs below one, against the direction of the arcs.
PartialFlow GraphFilter::leading_to_marks(const PartialFlow& above, MeetingWeigher weigh) const {
  std::vector<Digraph::Edge> reversed;
  reversed.reserve(network_.edges().size());
  Column<Belongs> belongs;
  for (const auto& [from, to] : network_.edges()) {
    reversed.emplace_back(to, from);
    if (is_open_[to]) {
      belongs.push_back(to == network_.sink() ? Belongs::none : Belongs::all);
    } else {
      belongs.push_back(Belongs::unknown);
    }
  }
  std::optional<PartialFlow> leading = trace_part({reversed, std::move(belongs), is_open_, std::move(weigh)}, above);
  if (!leading) throw std::logic_error("the call graph is out of balance");
  return *std::move(leading);
}

/// Puts on one edge of each marked node what reaches it with no mark on the stack.
void GraphFilter::put_first_arrivals(const PartialFlow& above, PartialFlow& result,
                                     std::size_t (Network::*edge_of)(NodeId) const) const {
  NodeSet is_partly_below(graph_.nodes.size());
  for (const std::size_t edge : above.costs.ids()) {
    const Network::Vertex to = network_.edges()[edge].second;
    if (!is_marked(to)) continue;
    const auto node = static_cast<NodeId>(to);
    const std::size_t target = (network_.*edge_of)(node);
    result.costs[target] += above.costs[edge];
    result.ranges[target] += above.ranges[edge];
    result.belongs[target] = Belongs::unknown;
    is_partly_below[node] |= above.belongs[edge] != Belongs::all;
  }
  for (const NodeId node : marked_) {
    // Which caller brought how much may be in doubt, while the sum is not.
    if (is_partly_below[node] || graph_.nodes[node].is_estimated) continue;
    const std::size_t target = (network_.*edge_of)(node);
    result.ranges[target] = {result.costs[target], result.costs[target]};
  }
}

/// What the arcs below the marks claimed and nobody spent must not become self cost.
void GraphFilter::leave_unspent(const PartialFlow& below, PartialFlow& result) const {
  Cost unspent = 0;
  Range range;
  for (const NodeId node : graph_.nodes.ids()) {
    unspent += below.costs[network_.unspent_edge(node)];
    range += below.ranges[network_.unspent_edge(node)];
  }
  if (range.high == 0) return;
  if (marked_.size() > 1) range.low = 0;
  const auto arrived = [&](std::size_t i) -> Cost& { return result.costs[network_.self_edge(marked_[i])]; };
  const auto take = [&](std::size_t i, Cost wanted) {
    const Cost taken = std::min(wanted, arrived(i));
    arrived(i) -= taken;
    result.costs[network_.unspent_edge(marked_[i])] += taken;
    unspent -= taken;
  };
  apportion(
      unspent, marked_.size(), [&](std::size_t i) { return static_cast<double>(arrived(i)); }, take);
  for (std::size_t i = 0; i < marked_.size(); ++i) {
    take(i, unspent);  // what rounding left over
    Range& self = result.ranges[network_.self_edge(marked_[i])];
    self = self.without(range);
    self.widen_to(arrived(i));
    result.ranges[network_.unspent_edge(marked_[i])] = range;
    result.belongs[network_.unspent_edge(marked_[i])] = Belongs::unknown;
  }
}

/// The total can be known although the ways that it takes are not.
void GraphFilter::judge_total(const PartialFlow& above, const EdgeCosts& whole, bool was_exact,
                              FilteredFlow& result) const {
  Range arrivals;
  for (const std::size_t edge : above.costs.ids()) {
    if (is_marked(network_.edges()[edge].second)) arrivals += above.ranges[edge];
  }
  Range self;
  Range unspent;
  std::vector<std::size_t> open_entries;
  bool keeps_all_entries = true;
  for (const NodeId node : graph_.nodes.ids()) {
    const std::size_t entry = network_.entering_edge(node);
    self += result.ranges[network_.self_edge(node)];
    unspent += whole.ranges[network_.unspent_edge(node)];
    if (!result.ranges[entry].is_exact()) open_entries.push_back(entry);
    keeps_all_entries &= result.belongs[entry] == Belongs::all || whole.ranges[entry].high == 0;
  }
  const bool is_sum_of_arrivals = kept_ == KeptStacks::through || kept_ == KeptStacks::from;
  const bool is_entry_exact = open_entries.empty() || (arrivals.is_exact() && (is_sum_of_arrivals || was_exact));
  const bool keeps_total = kept_ == KeptStacks::up_to || (keeps_all_entries && kept_ != KeptStacks::from);
  result.is_total_exact = self.is_exact() || (keeps_total ? was_exact : is_entry_exact && unspent.high == 0);
  if (!result.is_total_exact || unspent.high > 0 || open_entries.size() != 1) return;
  const Cost only_open_entry = result.costs[open_entries.front()];
  result.ranges[open_entries.front()] = {only_open_entry, only_open_entry};
}

FilteredFlow GraphFilter::follow(const EdgeCosts& whole, const EdgeCosts& whole_guide,
                                 const FilteredFlow& kept_guide) const {
  FilteredFlow result{{whole, kept_guide.belongs}};
  Column<Cost> excess(network_.vertex_count());
  Column<bool> is_in_doubt(network_.vertex_count());
  const auto set_range = [&](std::size_t edge, bool is_exact) {
    const Cost cost = result.costs[edge];
    result.ranges[edge] = is_exact ? Range{cost, cost} : Range{cost - 1, cost + 1};
  };
  for (const std::size_t edge : whole.costs.ids()) {
    const auto [from, to] = network_.edges()[edge];
    const bool is_new_root = kept_ == KeptStacks::from && from == network_.source();
    const bool is_self = network_.is_node(from) && edge == network_.self_edge(static_cast<NodeId>(from));
    const Belongs belongs = result.belongs[edge];
    Cost& cost = result.costs[edge];
    if (belongs != Belongs::all) cost = scaled_cost(cost, kept_guide.costs[edge], whole_guide.costs[edge]);
    if (is_self && kept_ == KeptStacks::up_to) continue;
    // Where the guide has no cost, it tells nothing about this metric.
    const bool is_guided = belongs != Belongs::unknown && whole_guide.ranges[edge].high > 0;
    const bool is_free = whole.ranges[edge].is_exact() && whole.costs[edge] == 0;
    set_range(edge, is_free || (is_guided && whole.ranges[edge].is_exact()));
    if (is_new_root) continue;
    excess[from] -= cost;
    excess[to] += cost;
    for (const Network::Vertex end : {from, to}) is_in_doubt[end] |= !result.ranges[edge].is_exact();
  }
  // One edge of each node takes up the difference, which keeps the balance and, in pruning, the total.
  for (const NodeId node : graph_.nodes.ids()) {
    const std::size_t self = network_.self_edge(node);
    const std::size_t entry = network_.entering_edge(node);
    const Cost surplus = excess[row_of(node)];
    const bool is_new_root = kept_ == KeptStacks::from && is_open_[row_of(node)];
    if (is_new_root) {
      result.costs[entry] = -surplus;
    } else {
      result.costs[self] = surplus + (kept_ == KeptStacks::up_to ? 0 : result.costs[self]);
    }
    const std::size_t changed = is_new_root ? entry : self;
    if (surplus != 0 || kept_ == KeptStacks::up_to) set_range(changed, !is_in_doubt[row_of(node)]);
    if (result.costs[changed] != whole.costs[changed]) result.belongs[changed] = Belongs::unknown;
  }
  const bool has_doubt = has_any(is_in_doubt);
  result.is_total_exact = kept_guide.is_total_exact && (kept_ == KeptStacks::up_to || !has_doubt);
  return result;
}

}  // namespace profkit
