#include "libanalysis/reports/group_costs.h"

#include "libanalysis/reports/graph_inclusive.h"

namespace profkit {
namespace {

GroupCosts costs_in(const Stacks& stacks, const Symbols& symbols, const Metric& metric, const Groups& groups) {
  GroupCosts costs(groups.count);
  Column<Groups::Id, FrameId> group_of;
  for (const Frame& frame : symbols.frames) group_of.push_back(groups.of[frame.function]);
  // Memory per stack is what this costs, so a stack has only the number of its sum, and only if it has samples.
  Column<std::uint32_t, StackId> sum_of(stacks.table.size());
  Column<Cost> sums(1);
  for (const std::size_t row : stacks.samples.ids()) {
    std::uint32_t& sum = sum_of[stacks.samples[row].stack];
    if (sum == 0) sum = static_cast<std::uint32_t>(sums.push_back(0));
    add_cost(sums[sum], metric.of(stacks.samples.costs(row)));
  }
  // A group's inclusive cost is how far the running total moves while the group is on the stack.
  struct Progress {
    Cost total = 0;
    std::uint32_t stacks = 0;
  };
  struct Visit {
    Progress start;
    std::uint32_t depth = 0;
  };
  Progress now;
  Column<Visit, Groups::Id> visits(groups.count);
  const auto enter = [&](StackId stack) {
    const Groups::Id group = group_of[stacks.table[stack].frame];
    if (visits[group].depth++ == 0) visits[group].start = now;
    if (sum_of[stack] == 0) return;
    add_cost(costs[group].self, sums[sum_of[stack]]);
    add_cost(now.total, sums[sum_of[stack]]);
    ++now.stacks;
  };
  const auto leave = [&](StackId stack) {
    const Groups::Id group = group_of[stacks.table[stack].frame];
    if (--visits[group].depth > 0) return;
    add_cost(costs[group].inclusive, now.total - visits[group].start.total);
    costs[group].is_present |= now.stacks != visits[group].start.stacks;
  };
  walk_stacks(stacks.table, enter, leave);
  return costs;
}

GroupCosts costs_in(const Graph& graph, const Symbols& /*symbols*/, const Metric& metric, const Groups& groups) {
  GroupCosts costs(groups.count);
  const auto of = [&](NodeId node) -> GroupCost& { return costs[groups.of[graph.nodes[node].function]]; };
  for (const NodeId node : graph.nodes.ids()) {
    of(node).is_present = true;
    of(node).is_inclusive_estimated |= graph.nodes[node].is_estimated;
  }
  for (const std::size_t row : graph.self.ids()) {
    add_cost(of(graph.self[row].node).self, metric.of(graph.self.costs(row)));
    of(graph.self[row].node).is_self_estimated |= graph.self[row].estimated;
  }
  for (const Arc& arc : graph.arcs) {
    of(arc.callee).calls += arc.calls;
    if (&of(arc.caller) == &of(arc.callee)) of(arc.callee).inner_calls += arc.calls;
  }
  add_inclusive_costs(graph, metric, groups, costs);
  return costs;
}

}  // namespace

Groups each_function(const Symbols& symbols) {
  Groups groups{.count = symbols.functions().size()};
  for (const FunctionId function : symbols.functions().ids()) groups.of.push_back(static_cast<Groups::Id>(function));
  return groups;
}

GroupCosts group_costs(const Profile& profile, const Metric& metric, const Groups& groups) {
  return std::visit([&](const auto& body) { return costs_in(body, profile.symbols, metric, groups); }, profile.body);
}

}  // namespace profkit
