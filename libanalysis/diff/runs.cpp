#include "libanalysis/diff/runs.h"

#include <fmt/format.h>

#include <algorithm>

#include "libanalysis/diff/metric_pairs.h"
#include "libanalysis/model/sampling.h"

namespace profkit {
namespace {

/// `wanted` is what the first run of a side has, as the comparison needs it. This gives the same of another run.
Metric same_metric(const Metric& wanted, const Profile& first, const Profile& profile) {
  if (&profile == &first) return wanted;
  const std::optional<MetricPair> pair = pair_metric(wanted, profile);
  if (!pair || pair->base.unit != wanted.unit)
    throw Error(fmt::format("not every run has the metric '{}' in {}", wanted.name, wanted.unit));
  return pair->next;
}

/// Counts serve only if every run took its samples at one rate.
bool has_one_rate(const std::vector<Run>& runs) {
  const std::optional<Rate> first = rate_of(*runs.front().profile, runs.front().metric);
  return std::all_of(runs.begin(), runs.end(),
                     [&](const Run& run) { return is_same_rate(first, rate_of(*run.profile, run.metric)); });
}

void set_metrics(std::vector<Run>& runs, const MetricPair& pair) {
  for (Run& run : runs) {
    const Profile& first = *(run.is_new ? runs.back() : runs.front()).profile;
    run.metric = same_metric(run.is_new ? pair.next : pair.base, first, *run.profile);
  }
}

}  // namespace

std::vector<Run> runs_of(std::span<const Profile> base, std::span<const Profile> next, const std::string& metric,
                         const std::string& new_metric) {
  if (base.empty() || next.empty()) throw Error("each side of a comparison needs a profile");
  std::vector<Run> runs;
  for (const Profile& profile : base) runs.push_back({&profile, false});
  for (const Profile& profile : next) runs.push_back({&profile, true});
  return in_metric(std::move(runs), metric, new_metric);
}

std::vector<Run> in_metric(std::vector<Run> runs, const std::string& metric, const std::string& new_metric) {
  const Profile& base = *runs.front().profile;
  const Profile& next = *runs.back().profile;
  set_metrics(runs, choose_metrics(base, next, metric, new_metric));
  if (!metric.empty() || !new_metric.empty() || has_one_rate(runs)) return runs;
  const std::optional<Metric> cost = cost_behind(base, runs.front().metric);
  if (!cost) throw Error("only some runs say what their samples stand for; --metric and --new-metric can pair them");
  set_metrics(runs, choose_metrics(base, next, cost->name, ""));
  return runs;
}

Sides totals_of(std::span<const Run> runs) {
  return Sides(runs, [&](std::size_t run) {
    return Measurement(*runs[run].profile, runs[run].metric, nullptr, runs[run].scale).total();
  });
}

std::vector<Run> without_outliers(const std::vector<Run>& runs) {
  const Sides totals = totals_of(runs);
  std::vector<bool> is_outlier = find_outliers(totals.base);
  for (const bool is_new_outlier : find_outliers(totals.next)) is_outlier.push_back(is_new_outlier);
  std::vector<Run> kept;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (!is_outlier[run]) kept.push_back(runs[run]);
  }
  return kept;
}

}  // namespace profkit
