#include "libanalysis/measure/graph_inclusive.h"

#include <cmath>

#include "libanalysis/measure/first_entries.h"
#include "libanalysis/measure/inclusive_bounds.h"

namespace profkit {
namespace {

/// What the nodes of a group say about it.
struct Members {
  std::optional<FunctionId> function;
  bool is_open = false;  ///< It has several functions, or one without true levels.
  Cost outermost = 0;
  bool is_outermost_estimated = false;
};

Column<Members, Groups::Id> survey(const Graph& graph, const GraphCosts& costs, const Groups& groups) {
  Column<Members, Groups::Id> members(groups.count);
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph.nodes[id];
    Members& group = members[groups.of[node.function]];
    // A recording that starts inside a recursion has cost that no outermost activation accounts for.
    const bool starts_nested = node.level > Node::kOutermost && (costs.entering[id] > 0 || node.may_be_root);
    const bool is_other_function = group.function.value_or(node.function) != node.function;
    group.is_open |= node.level == Node::kAnyLevel || starts_nested || is_other_function;
    group.function = node.function;
    if (node.level != Node::kOutermost) continue;
    add_cost(group.outermost, costs.spent[id]);
    group.is_outermost_estimated |= node.is_estimated;
  }
  return members;
}

/// The figure is the one that the rows give if they are all true. It is exact if the unmarked ones prove it.
void measure_open_groups(const Graph& graph, const GraphCosts& rows, const Groups& groups, bool is_total_exact,
                         const Column<Members, Groups::Id>& members, GroupCosts& costs) {
  const InclusiveBounds likely = bound_inclusive_costs(graph, rows, groups, Trust::all_rows, true);
  const bool is_all_exact = is_total_exact && !has_estimates(graph);
  const InclusiveBounds certain =
      is_all_exact ? InclusiveBounds() : bound_inclusive_costs(graph, rows, groups, Trust::exact_rows, is_total_exact);
  Column<double, Groups::Id> first_share;
  for (const Groups::Id group : members.ids()) {
    if (!members[group].is_open) continue;
    GroupCost& cost = costs[group];
    const Range range = likely[group].inclusive;
    cost.inclusive = range.high;
    cost.is_inclusive_estimated = range.low < range.high;
    if (cost.is_inclusive_estimated) {
      constexpr double kLargestCost = 9e18;
      if (first_share.empty()) first_share = sample_first_entries(graph, rows, groups);
      const double guess = std::min(first_share[group] * static_cast<double>(likely[group].entries), kLargestCost);
      cost.inclusive = std::clamp<Cost>(std::llround(guess), range.low, range.high);
    }
    if (is_all_exact) continue;
    const Range proven = certain[group].inclusive;
    cost.inclusive = std::min(std::max(cost.inclusive, proven.low), proven.high);
    cost.is_inclusive_estimated = proven.low < proven.high;
  }
}

}  // namespace

void add_inclusive_costs(const Profile& profile, const Metric& metric, const Groups& groups, GroupCosts& costs) {
  const Graph& graph = *profile.graph();
  const GraphCosts rows(graph, metric);
  const Column<Members, Groups::Id> members = survey(graph, rows, groups);
  for (const Groups::Id group : members.ids()) {
    costs[group].inclusive = members[group].outermost;
    costs[group].is_inclusive_estimated = members[group].is_outermost_estimated;
  }
  if (std::any_of(members.begin(), members.end(), [](const Members& group) { return group.is_open; }))
    measure_open_groups(graph, rows, groups, !profile.metadata.provenance.has_estimated_total, members, costs);

  // Estimates, and arcs that claim more than was spent, can give what no run could.
  std::optional<bool> has_estimate;
  for (GroupCost& cost : costs) {
    const Cost least = rows.has_negative_cost ? cost.inclusive : std::max(cost.inclusive, cost.self);
    const Cost possible = std::min(least, rows.ceiling);
    if (possible == cost.inclusive) continue;
    if (!has_estimate) has_estimate = has_estimates(graph);
    cost.is_inclusive_estimated |= *has_estimate;
    cost.inclusive = possible;
  }
}

}  // namespace profkit
