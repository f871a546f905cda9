#include "libanalysis/measure/inclusive_bounds.h"

#include "libanalysis/model/call_cycles.h"

namespace profkit {
namespace {

constexpr Range kAnyCost{0, Range::kUnbounded};

/// The flow across the edge of a group, and across that of its cycle. A stack enters and leaves a cycle of groups once,
/// so the latter counts no stack twice.
struct Traffic {
  Range spent;  ///< By all its nodes, with the calls among them.
  Range inner;  ///< Those calls.
  Range into_group, out_of_group;
  Range into_cycle, out_of_cycle;
  Cost outermost = 0;  ///< The highest inclusive cost that one of its functions is known to have.
  bool may_call_more = false;
  bool may_have_more_callers = false;
};

class TrafficMeter {
 public:
  TrafficMeter(const Graph& graph, const GraphCosts& costs, const Groups& groups, const CallCycles& cycles, Trust trust)
      : graph_(graph), costs_(costs), groups_(groups), cycles_(cycles), doubts_(trust == Trust::exact_rows) {}

  Column<Traffic, Groups::Id> measure() && {
    add_nodes();
    add_arcs();
    for (Traffic& group : traffic_) {
      const Range unlisted_out = group.may_call_more ? kAnyCost : Range{};
      const Range unlisted_in = group.may_have_more_callers ? kAnyCost : Range{};
      group.out_of_group += unlisted_out;
      group.out_of_cycle += unlisted_out;
      group.into_group += unlisted_in;
      if (group.may_call_more) group.inner += unlisted_in;
    }
    return std::move(traffic_);
  }

 private:
  Groups::Id group_of(NodeId node) const { return groups_.of[graph_.nodes[node].function]; }
  Range range(Cost cost, bool is_estimated) const { return doubts_ && is_estimated ? kAnyCost : Range{cost, cost}; }

  void add_nodes() {
    NodeSet is_self_estimated(graph_.nodes.size());
    for (const SelfCost& row : graph_.self) is_self_estimated[row.node] |= row.estimated;
    Column<Cost, FunctionId> self(groups_.of.size());
    FunctionSet is_in_doubt(groups_.of.size());
    Column<Cost, FunctionId> outermost(groups_.of.size());
    for (const NodeId id : graph_.nodes.ids()) {
      const Node& node = graph_.nodes[id];
      Traffic& group = traffic_[group_of(id)];
      const Range spent = range(costs_.spent[id], node.is_estimated);
      const Range entering = range(costs_.entering[id], node.has_estimated_entry(costs_.entering[id]));
      group.spent += spent;
      group.into_cycle += entering;
      group.into_group += {entering.low, std::max<Cost>(entering.high, 0)};
      group.may_call_more |= doubts_ && node.may_call_more;
      group.may_have_more_callers |= doubts_ && node.may_have_more_callers;
      if (node.level == Node::kOutermost) add_cost(outermost[node.function], spent.low);
      add_cost(self[node.function], costs_.self[id]);
      is_in_doubt[node.function] |= is_self_estimated[id];
    }
    // By function, since only its sum is exact where rows are divided.
    for (const FunctionId function : self.ids()) {
      Traffic& group = traffic_[groups_.of[function]];
      group.out_of_group += range(self[function], is_in_doubt[function]);
      group.out_of_cycle += range(self[function], is_in_doubt[function]);
      group.outermost = std::max(group.outermost, outermost[function]);
    }
  }

  void add_arcs() {
    for (const std::size_t row : graph_.arcs.ids()) {
      const Arc& arc = graph_.arcs[row];
      const Groups::Id from = group_of(arc.caller);
      const Groups::Id to = group_of(arc.callee);
      const Range cost = range(costs_.arcs[row], arc.estimated);
      if (from == to) {
        traffic_[from].inner += cost;
        continue;
      }
      traffic_[from].out_of_group += cost;
      traffic_[to].into_group += cost;
      if (cycles_.are_joined(from, to)) continue;
      traffic_[from].out_of_cycle += cost;
      traffic_[to].into_cycle += cost;
    }
  }

  const Graph& graph_;
  const GraphCosts& costs_;
  const Groups& groups_;
  const CallCycles& cycles_;
  bool doubts_;
  Column<Traffic, Groups::Id> traffic_{groups_.count};
};

}  // namespace

InclusiveBounds bound_inclusive_costs(const Graph& graph, const GraphCosts& costs, const Groups& groups, Trust trust,
                                      bool is_total_exact) {
  const CallCycles cycles(graph, groups,
                          trust == Trust::all_rows ? CallCycles::Arcs::listed : CallCycles::Arcs::possible);
  const Column<Traffic, Groups::Id> traffic = TrafficMeter(graph, costs, groups, cycles, trust).measure();
  Column<Range> through_cycle(cycles.count());
  for (const Groups::Id group : traffic.ids()) through_cycle[cycles.number_of(group)] += traffic[group].out_of_cycle;

  InclusiveBounds bounds;
  for (const Groups::Id group : traffic.ids()) {
    const Traffic& own = traffic[group];
    Range entries = own.out_of_group;
    if (!entries.is_exact()) entries.narrow_to(own.into_group);
    if (!entries.is_exact()) entries.narrow_to(own.spent.without(own.inner));
    Range inclusive{std::max(own.out_of_cycle.low, own.into_cycle.low),
                    std::min(entries.high, through_cycle[cycles.number_of(group)].high)};
    if (own.outermost > 0) inclusive.low = std::max(inclusive.low, own.outermost);
    if (!cycles.can_return_to(group)) inclusive.low = std::max(inclusive.low, entries.low);
    if (is_total_exact) inclusive.high = std::min(inclusive.high, costs.ceiling);
    bounds.push_back(inclusive);
  }
  return bounds;
}

}  // namespace profkit
