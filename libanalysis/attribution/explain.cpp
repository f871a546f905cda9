#include "libanalysis/attribution/explain.h"

#include <map>
#include <set>

#include "libanalysis/attribution/context_options.h"
#include "libanalysis/attribution/eliminate.h"

namespace profkit {
namespace {

/// The cost of all but the dearest group.
template <typename Key>
double beside_the_dearest(const std::map<Key, double>& costs) {
  double sum = 0;
  double dearest = 0;
  for (const auto& [key, cost] : costs) {
    sum += cost;
    dearest = std::max(dearest, cost);
  }
  return sum - dearest;
}

/// By node. A wrong guess at a junction can misplace about this much.
Column<double, NodeId> open_costs(const Profile& profile, const PendingGraph& pending, const HiddenRegion& region,
                                  const Metric& metric) {
  Column<double, NodeId> open(pending.graph.nodes.size());
  const auto cost_of = [&](const Calls& flow) { return std::abs(static_cast<double>(metric.of(flow.all_costs))); };
  const auto observe = [&](const Junction& junction) {
    std::map<std::optional<FunctionId>, double> from;
    std::map<std::optional<FunctionId>, double> to;
    const auto end_of = [&](const Calls& flow) -> std::optional<FunctionId> {
      if (!flow.end || region.is_dead_end[*flow.end]) return std::nullopt;
      return junction.evidence.node(*flow.end).function;
    };
    for (const Calls& flow : junction.in) {
      from[end_of(flow)] += cost_of(flow);
      to[std::nullopt] += cost_of(flow);
    }
    for (const Calls& flow : junction.out) {
      to[end_of(flow)] += cost_of(flow);
      to[std::nullopt] -= cost_of(flow);
    }
    if (region.is_shared[junction.node])
      open[junction.node] = std::min(beside_the_dearest(from), beside_the_dearest(to));
    return estimate_shares(junction);
  };
  Profile trial{profile.symbols, profile.metrics, {}, pending.graph};
  eliminate(trial, pending.hidden, {observe});
  return open;
}

std::vector<Doubt> list_doubts(const Profile& profile, const PendingGraph& pending, const NodeSet& doubtful,
                               const Column<double, NodeId>& open, const Metric& metric) {
  const Graph& graph = pending.graph;
  struct Tally {
    Cost cost = 0;
    double open = 0;
    std::set<FunctionId> callers, callees;
  };
  std::map<FunctionId, Tally> tallies;
  for (const NodeId node : graph.nodes.ids()) {
    if (doubtful[node]) tallies[graph.nodes[node].function].open += open[node];
  }
  for (const std::size_t row : graph.arcs.ids()) {
    const Arc& arc = graph.arcs[row];
    const Node& caller = graph.nodes[arc.caller];
    const Node& callee = graph.nodes[arc.callee];
    if (caller.function == callee.function) continue;
    if (doubtful[arc.caller]) tallies[caller.function].callees.insert(callee.function);
    if (!doubtful[arc.callee]) continue;
    tallies[callee.function].callers.insert(caller.function);
    if (callee.level <= Node::kOutermost) add_cost(tallies[callee.function].cost, metric.of(graph.arcs.costs(row)));
  }
  const Cost total = profile.total(metric);
  std::vector<Doubt> doubts;
  for (const auto& [function, tally] : tallies) {
    const Cost cost = std::min(tally.cost, total);
    const Cost open_cost = tally.open < static_cast<double>(cost) ? static_cast<Cost>(tally.open) : cost;
    if (open_cost > 0 || tally.callers.size() > 1)
      doubts.push_back({function, cost, tally.callers.size(), tally.callees.size(), open_cost});
  }
  std::stable_sort(doubts.begin(), doubts.end(), [](const Doubt& a, const Doubt& b) { return a.open > b.open; });
  return doubts;
}

}  // namespace

Explanation explain(const Profile& profile, const PendingGraph& pending, const Metric& metric) {
  const HiddenRegion region(pending.graph, pending.hidden, entering_costs(pending.graph));
  const NodeSet doubtful = region.is_doubtful();
  Explanation explanation{.was_estimated = pending.was_estimated};
  if (has_any(doubtful)) {
    const Column<double, NodeId> open = open_costs(profile, pending, region, metric);
    explanation.doubts = list_doubts(profile, pending, doubtful, open, metric);
    const ContextOptions options(profile.symbols, pending, metric);
    explanation.options = options.for_all_doubt();
    constexpr std::size_t kFew = 3;
    explanation.short_options = explanation.options.size() <= kFew ? explanation.options : options.for_most_doubt(open);
  }
  // A cut can depend on any caller, however far up.
  if (has_estimates(pending.graph))
    explanation.options = explanation.short_options = ContextOptions::for_whole_contexts();
  return explanation;
}

}  // namespace profkit
