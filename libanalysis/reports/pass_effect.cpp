#include "libanalysis/reports/pass_effect.h"

#include <absl/container/flat_hash_map.h>

namespace profkit {
namespace {

struct OwnCost {
  Cost cost = 0;
  bool is_estimated = false;
};

Column<OwnCost, FunctionId> own_costs(const Profile& profile, const Metric& metric) {
  Column<OwnCost, FunctionId> costs(profile.symbols.functions().size());
  if (const Graph* const graph = profile.graph()) {
    for (const std::size_t row : graph->self.ids()) {
      OwnCost& own = costs[graph->nodes[graph->self[row].node].function];
      add_cost(own.cost, metric.of(graph->self.costs(row)));
      own.is_estimated |= graph->self[row].estimated;
    }
    return costs;
  }
  const auto& [table, samples] = *profile.stacks();
  for (const std::size_t row : samples.ids()) {
    const FunctionId innermost = profile.symbols.frames[table[samples[row].stack].frame].function;
    add_cost(costs[innermost].cost, metric.of(samples.costs(row)));
  }
  return costs;
}

}  // namespace

PassEffect effect_between(const Profile& before, const Profile& after, const Metric& metric) {
  // Passes add functions, so the two do not number them alike.
  using Name = std::tuple<std::string_view, std::string_view, std::string_view>;
  absl::flat_hash_map<Name, OwnCost> losses;
  for (const Profile* const profile : {&before, &after}) {
    const Column<OwnCost, FunctionId> costs = own_costs(*profile, metric);
    for (const FunctionId id : costs.ids()) {
      if (costs[id].cost == 0) continue;
      const FunctionView function = profile->symbols.view(id);
      OwnCost& loss = losses[{function.object, function.file, function.name}];
      add_cost(loss.cost, profile == &before ? costs[id].cost : -costs[id].cost);
      loss.is_estimated |= costs[id].is_estimated;
    }
  }

  const Provenance& provenance = after.metadata.provenance;
  PassEffect effect{.before = before.total(metric),
                    .is_estimated = provenance.has_estimated_total || provenance.has_estimated_self};
  effect.dropped = effect.before - after.total(metric);
  Cost lost = 0;
  for (const auto& [name, loss] : losses) {
    if (loss.cost <= 0) continue;
    add_cost(lost, loss.cost);
    effect.is_estimated |= loss.is_estimated && effect.dropped == 0;
  }
  // Where cost is dropped, an estimate can shift between functions without anything having been moved.
  effect.moved = effect.dropped == 0 ? lost : 0;
  return effect;
}

}  // namespace profkit
