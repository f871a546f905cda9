#include "libanalysis/reports/group_costs.h"

#include <absl/container/flat_hash_map.h>
#include "libanalysis/reports/graph_inclusive.h"
#include "libanalysis/reports/once_per_stack.h"

namespace profkit {
namespace {

GroupCosts costs_in(const Stacks& stacks, const Symbols& symbols, const Metric& metric, const Groups& groups) {
  GroupCosts costs(groups.count);
  Column<Groups::Id, FrameId> group_of;
  for (const Frame& frame : symbols.frames) group_of.push_back(groups.of[frame.function]);
  const Column<StackShare> shares =
      once_per_stack(stacks, metric, [&](StackId stack) { return row_of(group_of[stacks.table[stack].frame]); });
  for (const std::size_t group : shares.ids()) {
    costs[static_cast<Groups::Id>(group)] = {
        .self = shares[group].self, .inclusive = shares[group].inclusive, .is_present = shares[group].is_present};
  }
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

Groups make_groups(const Symbols& symbols, GroupBy by) {
  const std::size_t counts[] = {symbols.functions().size(), symbols.objects.size(), symbols.files.size()};
  Groups groups{.count = counts[row_of(by)]};
  for (const FunctionId id : symbols.functions().ids()) {
    const std::size_t numbers[] = {row_of(id), row_of(symbols.functions()[id].object),
                                   row_of(symbols.functions()[id].file)};
    groups.of.push_back(static_cast<Groups::Id>(numbers[row_of(by)]));
  }
  return groups;
}

GroupCosts group_costs(const Profile& profile, const Metric& metric, const Groups& groups) {
  GroupCosts costs =
      std::visit([&](const auto& body) { return costs_in(body, profile.symbols, metric, groups); }, profile.body);
  if (!profile.metadata.has_comment(kEstimatedPathsComment)) return costs;
  const bool has_estimated_self = profile.metadata.has_comment(kEstimatedSelfComment);
  for (GroupCost& cost : costs) {
    cost.is_inclusive_estimated = true;
    cost.is_self_estimated |= has_estimated_self;
  }
  return costs;
}

std::vector<GroupArc> group_arcs(const Profile& profile, const Metric& metric, const Groups& groups) {
  std::vector<GroupArc> arcs;
  absl::flat_hash_map<std::uint64_t, std::size_t> numbers;
  const auto arc_of = [&](FunctionId from, FunctionId to) -> GroupArc& {
    const auto [entry, is_new] =
        numbers.try_emplace(row_of(groups.of[from]) << 32 | row_of(groups.of[to]), arcs.size());
    return is_new ? arcs.emplace_back(GroupArc{groups.of[from], groups.of[to]}) : arcs[entry->second];
  };
  if (const Graph* graph = profile.graph()) {
    for (const std::size_t row : graph->arcs.ids()) {
      const Arc& arc = graph->arcs[row];
      GroupArc& sum = arc_of(graph->nodes[arc.caller].function, graph->nodes[arc.callee].function);
      add_cost(sum.cost, metric.of(graph->arcs.costs(row)));
      sum.calls += arc.calls;
      sum.is_estimated |= arc.estimated;
    }
    return arcs;
  }
  const auto& [table, samples] = *profile.stacks();
  Column<Cost, StackId> below(table.size());
  Column<bool, StackId> is_sampled(table.size());
  for (const std::size_t row : samples.ids()) {
    add_cost(below[samples[row].stack], metric.of(samples.costs(row)));
    is_sampled[samples[row].stack] = true;
  }
  for (auto stack = static_cast<StackId>(table.size() - 1); stack != StackId::none;
       stack = static_cast<StackId>(row_of(stack) - 1)) {
    const auto [parent, frame] = table[stack];
    if (!is_sampled[stack] || parent == StackId::none) continue;
    is_sampled[parent] = true;
    add_cost(below[parent], below[stack]);
    add_cost(arc_of(profile.symbols.frames[table[parent].frame].function, profile.symbols.frames[frame].function).cost,
             below[stack]);
  }
  return arcs;
}

}  // namespace profkit
