#include "libanalysis/measure/group_costs.h"

#include "libanalysis/measure/graph_inclusive.h"
#include "libanalysis/measure/once_per_stack.h"
#include "libanalysis/model/estimated_share.h"

namespace profkit {
namespace {

GroupCosts costs_in(const Stacks& stacks, const Profile& profile, const Metric& metric, const Groups& groups) {
  GroupCosts costs(groups.count);
  Column<Groups::Id, FrameId> group_of;
  for (const Frame& frame : profile.symbols.frames) group_of.push_back(groups.of[frame.function]);
  const Column<StackShare> shares =
      once_per_stack(stacks, metric, [&](StackId stack) { return row_of(group_of[stacks.table[stack].frame]); });
  for (const std::size_t group : shares.ids()) {
    costs[static_cast<Groups::Id>(group)] = {
        .self = shares[group].self, .inclusive = shares[group].inclusive, .is_present = shares[group].is_present};
  }
  return costs;
}

GroupCosts costs_in(const Graph& graph, const Profile& profile, const Metric& metric, const Groups& groups) {
  GroupCosts costs(groups.count);
  const auto of = [&](NodeId node) -> GroupCost& { return costs[groups.of[graph.nodes[node].function]]; };
  for (const NodeId node : graph.nodes.ids()) {
    of(node).is_present = true;
    of(node).has_calls |= graph.counts_known && !graph.nodes[node].is_inlined();
  }
  for (const std::size_t row : graph.self.ids()) {
    add_cost(of(graph.self[row].node).self, metric.of(graph.self.costs(row)));
    of(graph.self[row].node).is_self_estimated |= graph.self[row].estimated;
  }
  for (const Arc& arc : graph.arcs) {
    of(arc.callee).calls += arc.calls;
    if (&of(arc.caller) == &of(arc.callee)) of(arc.callee).inner_calls += arc.calls;
  }
  const Column<FunctionRanges, FunctionId> of_functions = ranges_in(profile, metric);
  Column<FunctionRanges, Groups::Id> ranges(of_functions.empty() ? 0 : groups.count);
  for (const FunctionId function : of_functions.ids()) {
    ranges[groups.of[function]].self += of_functions[function].self;
    ranges[groups.of[function]].outermost += of_functions[function].outermost;
  }
  for (const Groups::Id group : ranges.ids()) {
    costs[group].is_self_nearly_exact = ranges[group].self.is_close_to(costs[group].self);
  }
  add_inclusive_costs(profile, metric, groups, ranges, costs);
  return costs;
}

}  // namespace

GroupCosts group_costs(const Profile& profile, const Metric& metric, const Groups& groups) {
  GroupCosts costs =
      std::visit([&](const auto& body) { return costs_in(body, profile, metric, groups); }, profile.body);
  const Provenance& provenance = profile.metadata.provenance;
  for (GroupCost& cost : costs) {
    cost.is_inclusive_estimated |= profile.has_estimated_paths(metric);
    cost.is_self_estimated |= provenance.has_estimated_self || metric.has_estimated_stacks();
    cost.is_inclusive_nearly_exact &= !provenance.has_estimated_paths;
  }
  return costs;
}

}  // namespace profkit
