#include "libanalysis/reports/function_graph.h"

#include "libanalysis/support/parallel.h"

namespace profkit {

FunctionGraph::FunctionGraph(const Profile& profile, std::vector<Metric> measured_in)
    : metrics(std::move(measured_in)), costs(metrics.size()), arcs(metrics.size()) {
  const Groups functions = make_groups(profile.symbols);
  for_each_index(metrics.size(), [&](std::size_t index) {
    costs[index] = group_costs(profile, metrics[index], functions);
    arcs[index] = group_arcs(profile, metrics[index], functions, costs[index]);
  });
  for (const Groups::Id id : costs.front().ids()) {
    if (costs.front()[id].is_present) present.push_back(id);
  }
}

}  // namespace profkit
