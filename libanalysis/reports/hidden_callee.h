#pragma once

#include <map>

#include "libanalysis/model/profile.h"

namespace profkit {

/// A hidden function behind some self cost.
struct HiddenCallee {
  FunctionId function{};
  Cost cost = 0;
  bool is_estimated = false;
};

/// Adds up Profile::hidden_costs by `key_of(row)`. The dearest callee comes first.
template <typename KeyOf>
auto hidden_callees_by(const Profile& profile, const Metric& metric, KeyOf key_of) {
  using Key = std::invoke_result_t<KeyOf, const HiddenCost&>;
  const bool is_all_estimated = profile.has_estimated_paths(metric);
  std::map<std::pair<Key, FunctionId>, HiddenCallee> sums;
  for (const std::size_t index : profile.hidden_costs.ids()) {
    const HiddenCost& row = profile.hidden_costs[index];
    HiddenCallee& sum = sums[{key_of(row), row.callee}];
    sum.function = row.callee;
    add_cost(sum.cost, metric.of(profile.hidden_costs.costs(index)));
    sum.is_estimated |= row.estimated || is_all_estimated;
  }
  std::map<Key, std::vector<HiddenCallee>> callees;
  for (const auto& [key, sum] : sums) {
    if (sum.cost != 0) callees[key.first].push_back(sum);
  }
  for (auto& [key, own] : callees)
    std::stable_sort(own.begin(), own.end(),
                     [](const HiddenCallee& a, const HiddenCallee& b) { return a.cost > b.cost; });
  return callees;
}

}  // namespace profkit
