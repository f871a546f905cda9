#pragma once

#include "formats/views/views.h"
#include "libanalysis/measure/group_arcs.h"
#include "libanalysis/support/parallel.h"

namespace profkit {

/// A profile's functions and calls in several metrics. The arcs are the same pairs in each.
struct FunctionGraph {
  FunctionGraph(const Profile& profile, const std::vector<Metric>& metrics)
      : costs(metrics.size()), arcs(metrics.size()) {
    const Groups functions = make_groups(profile.symbols);
    for_each_index(metrics.size(), [&](std::size_t index) {
      costs[index] = group_costs(profile, metrics[index], functions);
      arcs[index] = group_arcs(profile, metrics[index], functions, costs[index]);
    });
    for (const Groups::Id id : costs.front().ids()) {
      if (costs.front()[id].is_present) present.push_back(id);
    }
  }

  std::vector<GroupCosts> costs;
  std::vector<std::vector<GroupArc>> arcs;
  std::vector<Groups::Id> present;
};

}  // namespace profkit
