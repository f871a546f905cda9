#include "libanalysis/diff/metric_pairs.h"

#include <fmt/format.h>

#include <algorithm>

#include "libanalysis/model/sampling.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

bool has_metric(const Profile& profile, const Metric& metric) {
  return profile.metrics.column_of(metric.name).has_value();
}

/// The costs that a profile has only as a number of samples and their period.
std::vector<Metric> implied_costs(const Profile& profile) {
  std::vector<Metric> costs;
  for (const Metric& metric : profile.metrics.stored) {
    const std::optional<Metric> cost = cost_behind(profile, metric);
    if (cost && !has_metric(profile, *cost)) costs.push_back(*cost);
  }
  return costs;
}

/// Whether a side has nothing but counts for this cost, so that comparing the counts loses nothing.
bool has_only_counts(const Profile& profile, const Metric& counts) {
  const std::optional<Metric> cost = cost_behind(profile, counts);
  return !cost || !has_metric(profile, *cost);
}

std::optional<MetricPair> pair_counts(const Profile& base, const Metric& metric, const Profile& next) {
  const std::optional<Sampling> sampling = sampling_of(base, metric);
  const Metric& counts = sampling && !counts_samples(metric) ? sampling->counts : metric;
  if (!counts_samples(counts)) return std::nullopt;
  std::optional<MetricPair> pair = pair_metric(counts, next.metrics.stored);
  if (!pair || !(has_only_counts(base, pair->base) || has_only_counts(next, pair->next))) return std::nullopt;
  return is_same_rate(rate_of(base, pair->base), rate_of(next, pair->next)) ? pair : std::nullopt;
}

std::optional<MetricPair> swapped(std::optional<MetricPair> pair) {
  if (pair) std::swap(pair->base, pair->next);
  return pair;
}

std::optional<MetricPair> pair_named(const Profile& base, const Profile& next, const std::string& name) {
  std::vector<Metric> candidates = base.metrics.all();
  for (Metric& cost : implied_costs(base)) candidates.push_back(std::move(cost));
  for (const auto field : {&Metric::name, &Metric::unit}) {
    for (const Metric& metric : candidates) {
      if (metric.*field != name) continue;
      if (auto pair = pair_metric(metric, next)) return pair;
    }
  }
  return std::nullopt;
}

/// Numbers of an unknown kind may be anything that the user says they are.
bool is_of_known_kind(const Profile& profile, const Metric& metric) {
  return counts_samples(metric) ? cost_behind(profile, metric).has_value() : find_unit(metric.unit) != nullptr;
}

MetricPair forced_pair(const Profile& base, const Profile& next, const MetricPair& pair) {
  if (const std::optional<MetricPair> converted = in_one_unit(pair)) return *converted;
  const auto is_cost = [](const Profile& profile, const Metric& metric) {
    return !counts_samples(metric) && sampling_of(profile, metric).has_value();
  };
  if ((is_of_known_kind(base, pair.base) || is_cost(base, pair.base)) &&
      (is_of_known_kind(next, pair.next) || is_cost(next, pair.next)))
    throw Error(fmt::format("{} cannot be compared with {}", list_metrics({pair.base}), list_metrics({pair.next})));
  return pair;
}

}  // namespace

std::optional<MetricPair> pair_metric(const Metric& metric, const Profile& profile) {
  const std::vector<Metric> implied = implied_costs(profile);
  const bool is_implied = !implied.empty() && implied.front().name == metric.name;
  std::optional<MetricPair> pair = is_implied ? std::nullopt : pair_metric(metric, profile.metrics.all());
  return pair ? pair : pair_metric(metric, implied);
}

std::optional<MetricPair> pair_default(const Profile& base, const Profile& next) {
  const Metric& usual = base.metrics.find("");
  if (auto pair = pair_counts(base, usual, next)) return pair;
  if (!counts_samples(usual)) return pair_metric(usual, next);

  // CPU time that was measured beside the samples suits another recorder's better than their number does.
  const Metric& other = next.metrics.find("");
  if (is_time(other.unit) && cost_behind(base, usual)) {
    if (auto pair = swapped(pair_metric(other, base))) return pair;
  }
  const std::optional<Metric> cost = cost_behind(base, usual);
  return cost ? pair_metric(*cost, next) : std::nullopt;
}

MetricPair choose_metrics(const Profile& base, const Profile& next, const std::string& name,
                          const std::string& next_name) {
  if (!next_name.empty()) return forced_pair(base, next, {base.metrics.find(name), next.metrics.find(next_name)});
  if (auto pair = name.empty() ? pair_default(base, next) : pair_named(base, next, name)) return *pair;
  if (auto pair = swapped(name.empty() ? pair_default(next, base) : pair_named(next, base, name))) return *pair;

  const bool has_bare_counts = name.empty() && pair_metric(base.metrics.find(""), next).has_value() !=
                                                   pair_metric(next.metrics.find(""), base).has_value();
  const std::string cause = has_bare_counts ? "one side has only numbers, and does not say what they stand for"
                            : name.empty()  ? "neither side has the default metric of the other"
                                            : fmt::format("the metric '{}' is not on both sides", name);
  throw Error(fmt::format("{}. The base has {}; the new profile has {}. --metric and --new-metric can pair two", cause,
                          list_metrics(base.metrics.all()), list_metrics(next.metrics.all())));
}

}  // namespace profkit
