#include "libanalysis/reports/callers.h"

#include "libanalysis/passes/selector.h"
#include "libanalysis/support/regex.h"
#include "libanalysis/support/text.h"

namespace profkit {
std::vector<FunctionId> find_functions(const Profile& profile, std::string_view wanted) {
  const FunctionSet used = profile.used_functions();
  std::vector<FunctionId> found;
  std::vector<std::string_view> names;
  if (const auto is_wanted = parse_exact_pattern(wanted)) {
    for (const FunctionId id : used.ids()) {
      if (used[id] && is_wanted(profile.symbols.view(id))) return {id};
    }
    throw Error("no function matches " + excerpt(wanted));
  }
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

std::vector<Neighbourhood> neighbourhoods(const Profile& profile, const Metric& metric,
                                          const std::vector<FunctionId>& functions) {
  const Groups groups = make_groups(profile.symbols);
  const GroupCosts costs = group_costs(profile, metric, groups);
  std::vector<Neighbourhood> result;
  Column<std::size_t, Groups::Id> place(costs.size(), SIZE_MAX);
  auto hidden = hidden_callees_by(profile, metric, [](const HiddenCost& row) { return row.function; });
  for (const FunctionId function : functions) {
    place[static_cast<Groups::Id>(function)] = result.size();
    result.push_back({.function = function,
                      .cost = costs[static_cast<Groups::Id>(function)],
                      .hidden = std::move(hidden[function])});
  }
  std::vector<GroupArc> arcs = group_arcs(profile, metric, groups, costs);
  std::erase_if(arcs,
                [&](const GroupArc& arc) { return place[arc.caller] == SIZE_MAX && place[arc.callee] == SIZE_MAX; });
  std::stable_sort(arcs.begin(), arcs.end(),
                   [](const GroupArc& a, const GroupArc& b) { return a.inclusive > b.inclusive; });
  for (const GroupArc& arc : arcs) {
    if (place[arc.callee] != SIZE_MAX) result[place[arc.callee]].callers.push_back(arc);
    if (place[arc.caller] != SIZE_MAX) result[place[arc.caller]].callees.push_back(arc);
  }
  std::stable_sort(result.begin(), result.end(),
                   [](const auto& a, const auto& b) { return a.cost.inclusive > b.cost.inclusive; });
  return result;
}

}  // namespace profkit
