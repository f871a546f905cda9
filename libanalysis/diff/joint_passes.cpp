#include "libanalysis/diff/joint_passes.h"

#include <cmath>
#include <memory>

#include "libanalysis/support/parallel.h"

namespace profkit {
namespace {

/// The name under which a run stores the compared metric, which may be as a count of samples.
std::string stored_name(const Run& run) {
  const Metrics& metrics = run.profile->metrics;
  for (const Metric& metric : metrics.all()) {
    if (metric.name == run.metric.name) return metric.name;
  }
  return metrics.stored[run.metric.terms.front().column].name;
}

/// For each run, the functions that stay below the threshold in all of them.
std::vector<FunctionSet> cheap_everywhere(const std::vector<Run>& runs, Amount amount, bool exact_names) {
  const Matching matching = match_runs(runs, GroupBy::function, exact_names);
  Column<bool, Groups::Id> stays(matching.rows.size());
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const double least = amount.of(std::abs(static_cast<double>(runs[run].profile->whole(runs[run].metric))));
    const GroupCosts costs = group_costs(*runs[run].profile, runs[run].metric, matching.groups[run]);
    for (const Groups::Id id : costs.ids()) stays[id] |= std::abs(static_cast<double>(costs[id].inclusive)) >= least;
  }
  std::vector<FunctionSet> cheap(runs.size());
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const FunctionSet used = runs[run].profile->used_functions();
    for (const FunctionId id : used.ids()) cheap[run].push_back(used[id] && !stays[matching.groups[run].of[id]]);
  }
  return cheap;
}

/// `cheap` is of a copy of the profile, which went through the same passes and so has the same ids.
Pass hiding(FunctionSet cheap, const Pass& threshold) {
  const auto plan = [cheap = std::move(cheap)](const PassInput& input) {
    FunctionSet hidden = cheap;
    hidden.resize(input.present.size());
    return Splice{std::move(hidden)};
  };
  return {threshold.description, plan};
}

}  // namespace

void run_passes_jointly(std::span<Profile> runs, std::size_t base_count, std::span<const std::vector<Pass>> passes,
                        const DiffOptions& options, std::span<HeldLog> logs) {
  std::size_t steps = 0;
  for (const std::vector<Pass>& own : passes) steps = std::max(steps, own.size());
  if (steps == 0) return;
  const auto paired = [&](std::span<const Profile> all, const std::string& metric, const std::string& new_metric) {
    return runs_of(all.first(base_count), all.subspan(base_count), metric, new_metric);
  };
  std::vector<std::string> metrics;
  for (const Run& run : paired(runs, options.metric, options.new_metric)) metrics.push_back(stored_name(run));

  std::vector<std::vector<Pass>> own_passes(runs.size());
  for (std::size_t step = 0; step < steps; ++step) {
    const auto has_same_threshold = [&](const std::vector<Pass>& own) {
      return step < own.size() && own[step].threshold && own[step].description == passes.front()[step].description;
    };
    if (!std::all_of(passes.begin(), passes.end(), has_same_threshold)) {
      for (std::size_t run = 0; run < runs.size(); ++run) {
        if (step < passes[run].size()) own_passes[run].push_back(passes[run][step]);
      }
      continue;
    }
    const Pass& pass = passes.front()[step];
    // A graph is estimated best with all passes at once, so the earlier ones are only tried out on copies.
    std::vector<Profile> copies;
    if (!own_passes.front().empty()) copies.assign(runs.begin(), runs.end());
    const auto try_out = [&](std::size_t run) { run_passes(copies[run], own_passes[run], {metrics[run]}); };
    for_each_index(copies.size(), try_out);
    const std::span<const Profile> so_far = copies.empty() ? runs : std::span(copies);
    const auto& [amount, metric] = *pass.threshold;
    std::vector<FunctionSet> cheap = cheap_everywhere(
        metric.empty() ? paired(so_far, options.metric, options.new_metric) : paired(so_far, metric, ""), amount,
        options.exact_names);
    for (std::size_t run = 0; run < runs.size(); ++run) own_passes[run].push_back(hiding(std::move(cheap[run]), pass));
  }
  const auto apply = [&](std::size_t run) { run_passes(runs[run], own_passes[run], {metrics[run], &logs[run]}); };
  for_each_index(runs.size(), apply);
}

}  // namespace profkit
