#include "libanalysis/reports/callers.h"

#include <absl/container/flat_hash_map.h>

#include "libanalysis/reports/once_per_stack.h"
#include "libanalysis/support/regex.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

class ArcNumbers {
 public:
  std::size_t operator()(FunctionId caller, FunctionId callee) {
    const auto [entry, is_new] = numbers_.try_emplace(row_of(caller) << 32 | row_of(callee), arcs.size());
    if (is_new) arcs.push_back({static_cast<Groups::Id>(caller), static_cast<Groups::Id>(callee)});
    return entry->second;
  }

  std::vector<GroupArc> arcs;

 private:
  absl::flat_hash_map<std::uint64_t, std::size_t> numbers_;
};

std::vector<GroupArc> arcs_in(const Stacks& stacks, const Profile& profile, const Metric& metric) {
  ArcNumbers number;
  const auto function = [&](StackId stack) { return profile.symbols.frames[stacks.table[stack].frame].function; };
  const Column<StackShare> shares = once_per_stack(stacks, metric, [&](StackId stack) {
    const StackId parent = stacks.table[stack].parent;
    return parent == StackId::none ? kNoKey : number(function(parent), function(stack));
  });
  const bool is_estimated = profile.metadata.has_comment(kEstimatedPathsComment);
  std::vector<GroupArc> arcs;
  for (const std::size_t arc : shares.ids()) {
    if (shares[arc].is_present)
      arcs.push_back({number.arcs[arc].caller, number.arcs[arc].callee, shares[arc].inclusive, 0, is_estimated});
  }
  return arcs;
}

/// A stack holds a call once if its caller or its callee is an outermost activation. The others may repeat those.
std::vector<GroupArc> arcs_in(const Graph& graph, const Metric& metric, const GroupCosts& costs) {
  ArcNumbers number;
  Column<Cost> repeated;
  Column<bool> is_nested;
  Column<bool, Groups::Id> recurses_through_others(costs.size());
  for (const std::size_t row : graph.arcs.ids()) {
    const Arc& arc = graph.arcs[row];
    const Node& caller = graph.nodes[arc.caller];
    const Node& callee = graph.nodes[arc.callee];
    const std::size_t index = number(caller.function, callee.function);
    repeated.resize(number.arcs.size());
    is_nested.resize(number.arcs.size());
    const bool is_once = caller.level == Node::kOutermost || callee.level == Node::kOutermost;
    add_cost(is_once ? number.arcs[index].cost : repeated[index], metric.of(graph.arcs.costs(row)));
    is_nested[index] |= !is_once && (caller.level != Node::kAnyLevel || callee.level != Node::kAnyLevel ||
                                     caller.function == callee.function);
    recurses_through_others[number.arcs[index].callee] |=
        caller.function != callee.function && callee.level != Node::kOutermost;
    number.arcs[index].calls += arc.calls;
    number.arcs[index].is_estimated |= arc.estimated;
  }
  for (const std::size_t index : repeated.ids()) {
    GroupArc& arc = number.arcs[index];
    // If it only ever calls itself directly, every such call lies within the outermost one.
    if (arc.caller == arc.callee && arc.cost != 0 && !recurses_through_others[arc.callee]) continue;
    const Cost all = arc.cost + repeated[index];
    const Cost most = std::max(std::min({all, costs[arc.caller].inclusive, costs[arc.callee].inclusive}), arc.cost);
    // Beyond rounding, an arc dearer than one of its ends shows that calls without levels were nested.
    arc.is_estimated |= most > arc.cost && (is_nested[index] || most < all - all / 1000);
    if (all < 0) {
      arc.cost = all;
    } else if (arc.caller != arc.callee || arc.cost == 0) {
      arc.cost = most;
    }
  }
  return std::move(number.arcs);
}

}  // namespace

std::vector<FunctionId> find_functions(const Profile& profile, std::string_view wanted) {
  const FunctionSet used = profile.used_functions();
  std::vector<FunctionId> found;
  std::vector<std::string_view> names;
  const auto search = [&](auto matches) {
    names.clear();
    for (const FunctionId id : used.ids()) {
      if (used[id] && matches(names.emplace_back(profile.symbols.name(id)))) found.push_back(id);
    }
    return !found.empty();
  };
  const auto has_parameters = [&](std::string_view name) { return take_prefix(name, wanted) && name.starts_with('('); };
  if (search([&](std::string_view name) { return name == wanted; }) || search(has_parameters) ||
      search([regex = Regex(wanted)](std::string_view name) { return regex.is_in(name); })) {
    return found;
  }
  throw Error(no_match_message("function", wanted, names));
}

std::vector<GroupArc> distinct_arcs(const Profile& profile, const Metric& metric, const GroupCosts& costs) {
  return profile.stacks() != nullptr ? arcs_in(*profile.stacks(), profile, metric)
                                     : arcs_in(*profile.graph(), metric, costs);
}

std::vector<Neighbourhood> neighbourhoods(const Profile& profile, const Metric& metric,
                                          const std::vector<FunctionId>& functions) {
  const GroupCosts costs = group_costs(profile, metric, make_groups(profile.symbols));
  std::vector<Neighbourhood> result;
  Column<std::size_t, Groups::Id> place(costs.size(), SIZE_MAX);
  for (const FunctionId function : functions) {
    place[static_cast<Groups::Id>(function)] = result.size();
    result.push_back({function, costs[static_cast<Groups::Id>(function)]});
  }
  std::vector<GroupArc> arcs = distinct_arcs(profile, metric, costs);
  std::erase_if(arcs,
                [&](const GroupArc& arc) { return place[arc.caller] == SIZE_MAX && place[arc.callee] == SIZE_MAX; });
  std::stable_sort(arcs.begin(), arcs.end(), [](const GroupArc& a, const GroupArc& b) { return a.cost > b.cost; });
  for (const GroupArc& arc : arcs) {
    if (place[arc.callee] != SIZE_MAX) result[place[arc.callee]].callers.push_back(arc);
    if (place[arc.caller] != SIZE_MAX) result[place[arc.caller]].callees.push_back(arc);
  }
  std::stable_sort(result.begin(), result.end(),
                   [](const auto& a, const auto& b) { return a.cost.inclusive > b.cost.inclusive; });
  return result;
}

}  // namespace profkit
