#include "libanalysis/reports/group_costs.h"

#include "libanalysis/reports/graph_inclusive.h"

namespace profkit {
namespace {

GroupCosts costs_in(const Stacks& stacks, const Symbols& symbols, const Metric& metric, const Groups& groups) {
  GroupCosts costs(groups.count);
  Column<Groups::Id, FrameId> group_of;
  for (const Frame& frame : symbols.frames) group_of.push_back(groups.of[frame.function]);
  Column<Cost, StackId> below(stacks.table.size());
  Column<bool, StackId> is_sampled(stacks.table.size());
  for (const std::size_t row : stacks.samples.ids()) {
    const StackId stack = stacks.samples[row].stack;
    const Cost cost = metric.of(stacks.samples.costs(row));
    add_cost(below[stack], cost);
    add_cost(costs[group_of[stacks.table[stack].frame]].self, cost);
    is_sampled[stack] = true;
  }
  Column<std::uint32_t, Groups::Id> depth(groups.count);
  const auto enter = [&](StackId stack) { ++depth[group_of[stacks.table[stack].frame]]; };
  const auto leave = [&](StackId stack) {
    const auto [parent, frame] = stacks.table[stack];
    add_cost(below[parent], below[stack]);
    is_sampled[parent] |= is_sampled[stack];
    if (--depth[group_of[frame]] > 0) return;
    add_cost(costs[group_of[frame]].inclusive, below[stack]);
    costs[group_of[frame]].is_present |= is_sampled[stack];
  };
  walk_stacks(stacks.table, enter, leave);
  return costs;
}

GroupCosts costs_in(const Graph& graph, const Symbols& /*symbols*/, const Metric& metric, const Groups& groups) {
  GroupCosts costs(groups.count);
  const auto of = [&](NodeId node) -> GroupCost& { return costs[groups.of[graph.nodes[node].function]]; };
  for (const NodeId node : graph.nodes.ids()) of(node).is_present = true;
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
