#include "libanalysis/measure/graph_inclusive.h"

#include "libanalysis/attribution/expand.h"
#include "libanalysis/measure/inclusive_bounds.h"
#include "libanalysis/measure/once_per_stack.h"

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

/// Along the call paths that a tree shows.
Column<StackShare> estimate_by_paths(const Profile& profile, const Metric& metric, const Groups& groups) {
  const Expansion paths = expand(profile, metric.terms.front().column, PathDetail::coarse);
  return once_per_stack(paths.stacks, metric, [&](StackId stack) {
    return row_of(groups.of[paths.frames[paths.stacks.table[stack].frame].function]);
  });
}

/// The figure is the one that the rows give if they are all true. It is exact if the unmarked ones prove it.
void measure_open_groups(const Profile& profile, const Metric& metric, const GraphCosts& rows, const Groups& groups,
                         const Column<Members, Groups::Id>& members, GroupCosts& costs) {
  const Graph& graph = *profile.graph();
  const bool is_total_exact = !profile.metadata.provenance.has_estimated_total;
  const InclusiveBounds likely = bound_inclusive_costs(graph, rows, groups, Trust::all_rows, true);
  const bool is_all_exact = is_total_exact && !has_estimates(graph);
  const InclusiveBounds certain =
      is_all_exact ? InclusiveBounds() : bound_inclusive_costs(graph, rows, groups, Trust::exact_rows, is_total_exact);
  std::optional<Column<StackShare>> by_paths;
  for (const Groups::Id group : members.ids()) {
    if (!members[group].is_open) continue;
    GroupCost& cost = costs[group];
    Range range = likely[group];
    cost.inclusive = range.high;
    if (range.low < range.high && !range.is_close_to(range.high)) {
      if (!by_paths) by_paths = estimate_by_paths(profile, metric, groups);
      const Cost guess = row_of(group) < by_paths->size() ? (*by_paths)[row_of(group)].inclusive : 0;
      cost.inclusive = std::clamp(guess, range.low, range.high);
    }
    if (!is_all_exact) {
      range = certain[group];
      cost.inclusive = std::min(std::max(cost.inclusive, range.low), range.high);
    }
    cost.is_inclusive_estimated = range.low < range.high;
    cost.is_inclusive_nearly_exact = range.is_close_to(cost.inclusive);
  }
}

}  // namespace

void add_inclusive_costs(const Profile& profile, const Metric& metric, const Groups& groups,
                         const Column<FunctionRanges, Groups::Id>& ranges, GroupCosts& costs) {
  const Graph& graph = *profile.graph();
  const GraphCosts rows(graph, metric);
  const Column<Members, Groups::Id> members = survey(graph, rows, groups);
  for (const Groups::Id group : members.ids()) {
    costs[group].inclusive = members[group].outermost;
    costs[group].is_inclusive_estimated = members[group].is_outermost_estimated;
    costs[group].is_inclusive_nearly_exact =
        !ranges.empty() && ranges[group].outermost.is_close_to(costs[group].inclusive);
  }
  if (std::any_of(members.begin(), members.end(), [](const Members& group) { return group.is_open; }))
    measure_open_groups(profile, metric, rows, groups, members, costs);

  // Estimates, and arcs that claim more than was spent, can give what no run could.
  std::optional<bool> has_estimate;
  for (GroupCost& cost : costs) {
    const Cost least = rows.has_negative_cost ? cost.inclusive : std::max(cost.inclusive, cost.self);
    const Cost possible = std::min(least, rows.ceiling);
    if (possible == cost.inclusive) continue;
    if (!has_estimate) has_estimate = has_estimates(graph);
    cost.is_inclusive_estimated |= *has_estimate;
    cost.is_inclusive_nearly_exact = false;
    cost.inclusive = possible;
  }
}

}  // namespace profkit
