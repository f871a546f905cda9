#include "libanalysis/reports/noise.h"

#include <boost/math/distributions/students_t.hpp>
#include <numbers>
#include <numeric>

namespace profkit {
namespace {

constexpr double kIntervalRisk = 0.05;
constexpr double kNormalQuantile = 1.959964;

struct Side {
  explicit Side(std::span<const Observation> runs) : count(static_cast<double>(runs.size())) {
    for (const Observation& run : runs) {
      mean += run.cost;
      sampling += run.variance / (count * count);
    }
    mean /= count;
    for (const Observation& run : runs) squares += (run.cost - mean) * (run.cost - mean);
  }

  double count;
  double mean = 0;
  double sampling = 0;  // the variance of the mean
  double squares = 0;
};

/// Folded stacks may hold periods instead of counts. A fixed period shows as a large common divisor.
Cost fixed_period(const CostTable<Sample>& samples, const Metric& metric) {
  constexpr std::size_t kEnoughStacks = 10;
  constexpr Cost kShortestPeriod = 50'000;
  Cost divisor = 0;
  for (const std::size_t row : samples.ids()) divisor = std::gcd(divisor, metric.of(samples.costs(row)));
  return samples.size() >= kEnoughStacks && divisor >= kShortestPeriod ? divisor : 1;
}

/// Emacs counts the ticks of a timer that can fire only at the kernel's slower pace, so a sample adds several.
Cost ticks_per_sample(const CostTable<Sample>& samples, const Metric& metric) {
  Cost least = 10;
  for (const std::size_t row : samples.ids()) {
    if (const Cost ticks = std::abs(metric.of(samples.costs(row))); ticks > 0) least = std::min(least, ticks);
  }
  return least;
}

/// How to tell the number of samples behind a cost.
struct SampleCounts {
  Metric metric;
  double per_sample = 1;
};

std::optional<SampleCounts> sample_counts(const Profile& profile, const Metric& metric) {
  const Metrics& metrics = profile.metrics;
  const Metadata& metadata = profile.metadata;
  const Metric& own = metrics.find(metric.name);
  if (metadata.recorded_as == "gprof" && metadata.period > 0)
    return SampleCounts{own, static_cast<double>(metadata.period)};
  if (metadata.recorded_as == "emacs" && own.unit == kSamplesUnit && profile.stacks() != nullptr)
    return SampleCounts{own, static_cast<double>(ticks_per_sample(profile.stacks()->samples, own))};
  if (own.unit == kSamplesUnit || (own.name == kSamplesUnit && own.unit == "count")) {
    const bool is_folded = profile.stacks() != nullptr && profile.metadata.recorded_as == "folded";
    return SampleCounts{own, is_folded ? static_cast<double>(fixed_period(profile.stacks()->samples, own)) : 1};
  }
  auto column = metrics.column_of(sample_count_name(own.name));
  if (!column && metrics.stored.size() == 2) column = metrics.column_of(kSamplesUnit);  // pprof's CPU profiles
  return column ? std::optional(SampleCounts{metrics.stored[*column]}) : std::nullopt;
}

}  // namespace

double Observation::margin() const { return kNormalQuantile * std::sqrt(variance); }

Measurement::Measurement(const Profile& profile, const Metric& metric, const Groups* groups, double scale)
    : scale_(scale) {
  const std::vector<Cost> totals = profile.totals();
  total_ = metric.of(totals);
  if (groups != nullptr) costs_ = group_costs(profile, metric, *groups);
  const std::optional<SampleCounts> counts = sample_counts(profile, metric);
  if (!counts) return;
  per_sample_ = counts->per_sample;
  total_count_ = counts->metric.of(totals);
  if (groups != nullptr)
    counts_ = counts->metric.name == metric.name ? costs_ : group_costs(profile, counts->metric, *groups);
}

Observation Measurement::observe(Cost cost, Cost count) const {
  const double scaled = scale_ * static_cast<double>(cost);
  if (!is_sampled()) return {scaled};
  // Counts follow Poisson's law. The half sample keeps a count of zero from seeming certain.
  const double samples = static_cast<double>(count) / per_sample_;
  const double usual =
      total_count_ == 0 ? 1 : static_cast<double>(total_) * per_sample_ / static_cast<double>(total_count_);
  const double weight = count != 0 ? scaled / samples : scale_ * usual;
  return {scaled, (std::abs(samples) + 0.5) * weight * weight};
}

Change compare(std::span<const Observation> base_runs, std::span<const Observation> next_runs) {
  const Side base(base_runs);
  const Side next(next_runs);
  Change change{base.mean, next.mean};
  const double distance = std::abs(change.delta());
  change.p_value = distance == 0 ? 1 : 0;
  if (const double error = std::sqrt(base.sampling + next.sampling); error > 0) {
    change.margin = Observation{.variance = error * error}.margin();
    change.p_value = std::erfc(distance / error / std::numbers::sqrt2);
  }
  if (base.count + next.count > 2) {
    // Welch's test. A side with one run is taken to spread like the other.
    const auto spread = [](const Side& side, const Side& other) {
      const Side& known = side.count > 1 ? side : other;
      return known.squares / (known.count - 1) / side.count;
    };
    const double a = spread(base, next);
    const double b = spread(next, base);
    change.margin = change.margin.value_or(0);
    if (a + b > 0) {
      const double freedom = base.count > 1 && next.count > 1
                                 ? (a + b) * (a + b) / (a * a / (base.count - 1) + b * b / (next.count - 1))
                                 : base.count + next.count - 2;
      using Fast = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
      const boost::math::students_t_distribution<double, Fast> t(freedom);
      change.margin = std::max(*change.margin, quantile(complement(t, kIntervalRisk / 2)) * std::sqrt(a + b));
      change.p_value = std::max(change.p_value, 2 * cdf(complement(t, distance / std::sqrt(a + b))));
    }
  }
  change.is_real = change.p_value < kIntervalRisk;
  return change;
}

void correct_for_many(const std::vector<Change*>& changes) {
  constexpr double kRisk = 0.01;
  // A figure whose size is within its own margin cannot show a change, and so is no further chance of a false one.
  std::vector<Change*> tested;
  for (Change* change : changes) {
    if (change->margin > 0 && std::max(std::abs(change->base), std::abs(change->next)) > *change->margin)
      tested.push_back(change);
  }
  std::stable_sort(tested.begin(), tested.end(),
                   [](const Change* a, const Change* b) { return a->p_value < b->p_value; });
  bool holds = true;
  for (std::size_t rank = 0; rank < tested.size(); ++rank) {
    holds = holds && tested[rank]->p_value * static_cast<double>(tested.size() - rank) < kRisk;
    tested[rank]->is_real = holds;
  }
}

}  // namespace profkit
