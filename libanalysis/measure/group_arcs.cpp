#include "libanalysis/measure/group_arcs.h"

#include <absl/container/flat_hash_map.h>

#include "libanalysis/measure/once_per_stack.h"
#include "libanalysis/model/call_cycles.h"

namespace profkit {
namespace {

class ArcNumbers {
 public:
  std::uint32_t operator()(Groups::Id caller, Groups::Id callee) {
    const std::uint64_t key = row_of(caller) << 32 | row_of(callee);
    const auto [entry, is_new] = numbers_.try_emplace(key, static_cast<std::uint32_t>(arcs.size()));
    if (is_new) arcs.push_back({caller, callee});
    return entry->second;
  }

  std::vector<GroupArc> arcs;

 private:
  absl::flat_hash_map<std::uint64_t, std::uint32_t> numbers_;
};

std::vector<GroupArc> arcs_of_stacks(const Profile& profile, const Metric& metric, const Groups& groups) {
  const Stacks& stacks = *profile.stacks();
  Column<Groups::Id, FrameId> group_of;
  for (const Frame& frame : profile.symbols.frames) group_of.push_back(groups.of[frame.function]);
  ArcNumbers number;
  const Column<StackShare> shares = once_per_stack(stacks, metric, [&](StackId stack) {
    const auto [parent, frame] = stacks.table[stack];
    return parent == StackId::none ? kNoKey : number(group_of[stacks.table[parent].frame], group_of[frame]);
  });
  std::vector<GroupArc> arcs;
  for (const std::size_t index : shares.ids()) {
    if (!shares[index].is_present) continue;
    GroupArc& arc = arcs.emplace_back(number.arcs[index]);
    arc.inclusive = shares[index].inclusive;
    arc.cost = arc.inclusive;
    add_cost(arc.cost, shares[index].nested);
  }
  return arcs;
}

/// Returns the sum that it went into.
GroupArc& add_row(const Graph& graph, std::size_t row, const Metric& metric, const Groups& groups, ArcNumbers& number) {
  const Arc& arc = graph.arcs[row];
  const std::uint32_t index =
      number(groups.of[graph.nodes[arc.caller].function], groups.of[graph.nodes[arc.callee].function]);
  GroupArc& sum = number.arcs[index];
  add_cost(sum.cost, metric.of(graph.arcs.costs(row)));
  sum.calls += arc.calls;
  return sum;
}

/// What the nodes of a group say about its arcs.
struct Ends {
  std::optional<FunctionId> function;
  bool is_one_function = true;
  bool has_levels = true;  ///< It is one function, and that has levels.
  bool may_call_more = false;
  bool may_have_more_callers = false;
};

Column<Ends, Groups::Id> survey(const Graph& graph, const Groups& groups) {
  Column<Ends, Groups::Id> ends(groups.count, Ends{});
  for (const Node& node : graph.nodes) {
    Ends& group = ends[groups.of[node.function]];
    group.is_one_function &= group.function.value_or(node.function) == node.function;
    group.has_levels &= node.level != Node::kAnyLevel && group.is_one_function;
    group.function = node.function;
    group.may_call_more |= node.may_call_more;
    group.may_have_more_callers |= node.may_have_more_callers;
  }
  return ends;
}

/// Turns `inclusive` from the cost of the calls that are sure to be a stack's first into that of all first ones.
void add_possible_first_calls(GroupArc& arc, const GroupCost& caller, const GroupCost& callee) {
  const Cost certain = arc.inclusive;
  const auto is_all_of = [&](const GroupCost& end) { return !end.is_inclusive_estimated && end.inclusive == certain; };
  arc.is_inclusive_estimated |= !is_all_of(caller) && !is_all_of(callee);
  if (arc.cost < 0) {
    arc.inclusive = arc.cost;
  } else if (arc.caller != arc.callee || certain == 0) {
    arc.inclusive = std::max(std::min({arc.cost, caller.inclusive, callee.inclusive}), certain);
  }
}

/// A recorder's arc can claim more than its callee spent, as with Xdebug's clock.
void limit_to_callee(GroupArc& arc, const GroupCost& callee) {
  constexpr Cost kRoundingShare = 1000;
  if (callee.is_inclusive_estimated || callee.inclusive < 0 || arc.inclusive <= callee.inclusive) return;
  arc.is_inclusive_estimated |= arc.inclusive - callee.inclusive > arc.inclusive / kRoundingShare;
  arc.inclusive = callee.inclusive;
}

/// A call is a stack's first of its kind if no cycle holds it, or if one of its ends is an outermost activation.
std::vector<GroupArc> arcs_of_graph(const Graph& graph, const Metric& metric, const Groups& groups,
                                    const GroupCosts& costs) {
  const Column<Ends, Groups::Id> ends = survey(graph, groups);
  const CallCycles cycles(graph, groups);
  ArcNumbers number;
  const auto is_outermost = [&](Groups::Id group, NodeId node) {
    return ends[group].has_levels && graph.nodes[node].level == Node::kOutermost;
  };
  for (const std::size_t row : graph.arcs.ids()) {
    const Arc& arc = graph.arcs[row];
    GroupArc& sum = add_row(graph, row, metric, groups, number);
    const bool is_first_anyhow = !cycles.are_joined(sum.caller, sum.callee) || is_outermost(sum.callee, arc.callee);
    if (is_first_anyhow || is_outermost(sum.caller, arc.caller))
      add_cost(sum.inclusive, metric.of(graph.arcs.costs(row)));
    sum.is_estimated |= arc.estimated || arc.may_be_more;
    sum.is_inclusive_estimated |= arc.divided && !is_first_anyhow;
  }
  for (GroupArc& arc : number.arcs) {
    // The rows speak only for the pairs of functions that they are of.
    const bool has_other_pairs = !ends[arc.caller].is_one_function || !ends[arc.callee].is_one_function;
    arc.is_estimated |= has_other_pairs && ends[arc.caller].may_call_more && ends[arc.callee].may_have_more_callers;
    arc.is_inclusive_estimated |= arc.is_estimated;
    // If a function only ever calls itself directly, every such call lies within the outermost one.
    const bool is_direct_recursion =
        arc.caller == arc.callee && arc.inclusive != 0 && !cycles.can_return_to(arc.caller);
    if (arc.inclusive != arc.cost && !is_direct_recursion)
      add_possible_first_calls(arc, costs[arc.caller], costs[arc.callee]);
    limit_to_callee(arc, costs[arc.callee]);
  }
  return std::move(number.arcs);
}

}  // namespace

std::vector<GroupArc> group_arcs(const Profile& profile, const Metric& metric, const Groups& groups,
                                 const GroupCosts& costs) {
  std::vector<GroupArc> arcs = profile.graph() != nullptr ? arcs_of_graph(*profile.graph(), metric, groups, costs)
                                                          : arcs_of_stacks(profile, metric, groups);
  for (GroupArc& arc : arcs) {
    arc.has_calls = profile.has_call_counts() && costs[arc.callee].has_calls;
    arc.is_estimated |= profile.has_estimated_paths(metric);
    arc.is_inclusive_estimated |= arc.is_estimated;
  }
  return arcs;
}

std::vector<GroupArc> summed_arcs(const Profile& profile, const Metric& metric, const Groups& groups) {
  const Graph* const graph = profile.graph();
  if (graph == nullptr) return arcs_of_stacks(profile, metric, groups);
  ArcNumbers number;
  for (const std::size_t row : graph->arcs.ids()) add_row(*graph, row, metric, groups, number);
  return std::move(number.arcs);
}

std::vector<GroupArc> group_arcs(const Profile& profile, const Metric& metric, const Groups& groups) {
  // Stacks need no costs for it.
  return group_arcs(profile, metric, groups,
                    profile.graph() != nullptr ? group_costs(profile, metric, groups) : GroupCosts());
}

}  // namespace profkit
