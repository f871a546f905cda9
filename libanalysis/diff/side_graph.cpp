#include "libanalysis/diff/side_graph.h"

#include <cmath>

#include "libanalysis/measure/group_arcs.h"
#include "libanalysis/measure/noise.h"
#include "libanalysis/support/parallel.h"

namespace profkit {
namespace {

void add_up_equal_calls(std::vector<SideGraph::Call>& calls) {
  std::ranges::sort(calls, {}, &SideGraph::Call::other);
  std::size_t kept = 0;
  for (const SideGraph::Call& call : calls) {
    if (kept > 0 && calls[kept - 1].other == call.other) {
      calls[kept - 1].cost += call.cost;
      calls[kept - 1].calls += call.calls;
    } else {
      calls[kept++] = call;
    }
  }
  calls.resize(kept);
}

/// Growing so many short lists would take longer than all else.
void make_room_for(const std::vector<GroupArc>& arcs, std::vector<SideGraph::Group>& groups) {
  Column<std::uint32_t> callees(groups.size()), callers(groups.size());
  for (const GroupArc& arc : arcs) {
    ++callees[row_of(arc.caller)];
    ++callers[row_of(arc.callee)];
  }
  for (const std::size_t group : callees.ids()) {
    groups[group].callees.reserve(callees[group]);
    groups[group].callers.reserve(callers[group]);
  }
}

template <typename Visit>
void for_each_self_cost(const Profile& profile, Visit visit) {
  if (const Graph* const graph = profile.graph()) {
    for (const std::size_t row : graph->self.ids())
      visit(graph->nodes[graph->self[row].node].function, graph->self.costs(row));
    return;
  }
  const auto& [table, samples] = *profile.stacks();
  for (const std::size_t row : samples.ids())
    visit(profile.symbols.frames[table[samples[row].stack].frame].function, samples.costs(row));
}

}  // namespace

double SideGraph::Group::spent() const {
  double sum = self;
  for (const Call& call : callees) sum += call.cost;
  return sum;
}

const SideGraph::Call* SideGraph::Group::call_to(Index callee) const {
  const auto found =
      std::partition_point(callees.begin(), callees.end(), [&](const Call& call) { return call.other < callee; });
  return found != callees.end() && found->other == callee ? &*found : nullptr;
}

SideGraph::SideGraph(std::span<const Run> runs, std::span<const Groups> run_groups, bool is_new) {
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Run& run = runs[index];
    if (run.is_new != is_new) continue;
    groups.resize(run_groups[index].count);
    const double weight = weight_of(run, runs);
    const Observation whole = Measurement(*run.profile, run.metric, nullptr).total();
    total += weight * whole.cost;
    if (whole.cost > 0) per_sample = weight * whole.variance / whole.cost;
    for_each_self_cost(*run.profile, [&](FunctionId function, std::span<const Cost> costs) {
      Group& group = groups[row_of(run_groups[index].of[function])];
      group.is_present = true;
      group.self += weight * static_cast<double>(run.metric.of(costs));
    });
    const std::vector<GroupArc> arcs = summed_arcs(*run.profile, run.metric, run_groups[index]);
    make_room_for(arcs, groups);
    for (const GroupArc& arc : arcs) {
      Group& caller = groups[row_of(arc.caller)];
      Group& callee = groups[row_of(arc.callee)];
      const double calls = weight * static_cast<double>(arc.calls);
      caller.is_present = callee.is_present = true;
      callee.calls += calls;
      if (arc.caller != arc.callee)
        caller.callees.push_back({static_cast<Index>(arc.callee), weight * static_cast<double>(arc.cost), calls});
    }
  }
  for (Index caller = 0; caller < groups.size(); ++caller) {
    add_up_equal_calls(groups[caller].callees);
    for (const Call& call : groups[caller].callees)
      groups[call.other].callers.push_back({caller, call.cost, call.calls});
  }
}

void SideGraph::renumber(const Column<Index>& numbers, std::size_t count) {
  std::vector<Group> moved(count);
  for (const std::size_t index : numbers.ids()) {
    Group& group = moved[numbers[index]] = std::move(groups[index]);
    for (std::vector<Call>* calls : {&group.callers, &group.callees}) {
      for (Call& call : *calls) call.other = numbers[call.other];
      std::ranges::sort(*calls, {}, &Call::other);
    }
  }
  groups = std::move(moved);
}

bool SideGraph::is_telling(double cost) const {
  constexpr double kLeastShare = 1e-4;  // two runs of one program differ by that much
  constexpr double kLeastSamples = 12;  // to get none in their place has a chance of 1 in 160,000
  return cost > 0 && cost >= kLeastShare * std::abs(total) && cost >= kLeastSamples * per_sample;
}

SideGraphs side_graphs(std::span<const Run> runs, std::span<const Groups> groups) {
  SideGraphs sides;
  for_each_index(sides.size(), [&](std::size_t side) { sides[side] = SideGraph(runs, groups, side == 1); });
  return sides;
}

double agreement(double a, double b) {
  if (a == b) return 1;
  return a * b <= 0 ? 0 : std::min(a / b, b / a);
}

}  // namespace profkit
