#include "libanalysis/model/sampling.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "libanalysis/model/same_metric.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

Cost fixed_period(const CostTable<Sample>& samples) {
  constexpr std::size_t kEnoughStacks = 10;
  constexpr Cost kShortestPeriod = 50'000;
  Cost divisor = 0;
  for (const std::size_t row : samples.ids()) divisor = std::gcd(divisor, samples.costs(row).front());
  return samples.size() >= kEnoughStacks && divisor >= kShortestPeriod ? divisor : 1;
}

Cost ticks_per_sample(const CostTable<Sample>& samples) {
  constexpr Cost kTicksAtSlowestPace = 10;
  Cost least = kTicksAtSlowestPace;
  for (const std::size_t row : samples.ids()) {
    if (const Cost ticks = std::abs(samples.costs(row).front()); ticks > 0) least = std::min(least, ticks);
  }
  return least;
}

void infer_period(Profile& profile, Cost (*period_of)(const CostTable<Sample>&), Cost least_noted) {
  if (profile.metadata.period.amount != 0 || profile.stacks() == nullptr || profile.metrics.stored.empty()) return;
  const Metric& metric = profile.metrics.stored.front();
  if (metric.unit != kSamplesUnit) return;
  const Cost amount = period_of(profile.stacks()->samples);
  if (amount >= least_noted) profile.metadata.period = {amount, metric.name, metric.unit};
}

/// Where every event made a sample, as with `perf record -c 1`, there was no chance in it.
bool has_every_event(const Profile& profile, std::size_t periods, std::size_t counts) {
  if (profile.metrics.stored[periods].unit != kEventsUnit) return false;
  const std::vector<Cost> totals = profile.totals();
  return totals[periods] != 0 && totals[periods] == totals[counts];
}

}  // namespace

bool counts_samples(const Metric& metric) {
  return metric.unit == kSamplesUnit || (metric.name == kSamplesUnit && !is_time(metric.unit));
}

std::optional<std::size_t> count_column_of(const Metrics& metrics, std::size_t column) {
  if (counts_samples(metrics.stored[column])) return std::nullopt;
  if (const auto named = metrics.column_of(sample_count_name(metrics.stored[column].name))) return named;
  // pprof's CPU profiles and V8's have a cost and its "samples".
  return metrics.stored.size() == 2 ? metrics.column_of(kSamplesUnit) : std::nullopt;
}

std::optional<Sampling> sampling_of(const Profile& profile, const Metric& metric) {
  if (metric.terms.size() != 1) return std::nullopt;
  const std::size_t column = metric.terms.front().column;
  const Metric& own = profile.metrics.stored[column];
  if (const auto counts = count_column_of(profile.metrics, column)) {
    if (has_every_event(profile, column, *counts)) return std::nullopt;
    return Sampling{profile.metrics.stored[*counts]};
  }
  const Period& period = profile.metadata.period;
  if (period.name == own.name && period.unit == own.unit && period.amount > 1)
    return Sampling{own, static_cast<double>(period.amount)};
  if (counts_samples(own) && find_unit(own.unit) != nullptr) return Sampling{own};
  return std::nullopt;
}

std::optional<Metric> cost_behind(const Profile& profile, const Metric& counts) {
  if (!counts_samples(counts) || counts.terms.size() != 1) return std::nullopt;
  const Metrics& metrics = profile.metrics;
  const std::size_t column = counts.terms.front().column;
  const Period& period = profile.metadata.period;
  if (const auto named = metrics.column_of(sampled_event(counts.name)); named && *named != column)
    return metrics.stored[*named];
  // Firefox measures CPU time beside its samples, which stand for the time on the wall.
  const bool has_own_cost = period.amount > 0 && !period.name.empty() && !metrics.column_of(period.name);
  if (has_own_cost) return Metric{.name = period.name, .unit = period.unit, .terms = {{column, period.amount}}};
  for (const Metric& other : metrics.stored) {
    if (count_column_of(metrics, other.terms.front().column) == column) return other;
  }
  return std::nullopt;
}

std::optional<Rate> rate_of(const Profile& profile, const Metric& counts) {
  const std::optional<Metric> cost = cost_behind(profile, counts);
  if (!cost) return std::nullopt;
  const std::vector<Cost> totals = profile.totals();
  const auto count = static_cast<double>(totals[counts.terms.front().column]);
  return Rate{*cost, count == 0 ? 0 : static_cast<double>(cost->of(totals)) / count};
}

bool is_same_rate(const std::optional<Rate>& a, const std::optional<Rate>& b) {
  if (!a || !b) return !a && !b;
  if (a->per_count == 0 || b->per_count == 0) return true;
  const std::optional<MetricPair> pair = pair_metric(a->cost, {b->cost});
  if (!pair) return false;
  const auto in_common_unit = [](const Rate& rate, const Metric& converted) {
    return rate.per_count * static_cast<double>(converted.terms.front().factor) /
           static_cast<double>(rate.cost.terms.front().factor);
  };
  const double first = in_common_unit(*a, pair->base);
  const double second = in_common_unit(*b, pair->next);
  // Timers are steady, but the events in a tick follow the processor's speed.
  constexpr double kTimerDrift = 0.01, kEventDrift = 0.25, kRounding = 0.5;
  const double drift = is_time(pair->base.unit) ? kTimerDrift : kEventDrift;
  return std::abs(first - second) <= drift * std::max(first, second) + kRounding;
}

Period period_for(const Profile& profile, const Metric& metric) {
  if (const std::optional<Rate> rate = rate_of(profile, metric))
    return {std::llround(rate->per_count), rate->cost.name, rate->cost.unit};
  const std::optional<Sampling> sampling = sampling_of(profile, metric);
  if (!sampling) return {};
  const std::vector<Cost> totals = profile.totals();
  const double samples = static_cast<double>(sampling->counts.of(totals)) / sampling->per_sample;
  if (samples <= 0) return {};
  return {std::llround(static_cast<double>(metric.of(totals)) / samples), metric.name, metric.unit};
}

void infer_period_from_divisor(Profile& profile) { infer_period(profile, fixed_period, 2); }
void infer_period_from_ticks(Profile& profile) {
  // Also 1, or it would be inferred again from a database, after passes have joined the samples that showed it.
  infer_period(profile, ticks_per_sample, 1);
}

}  // namespace profkit
