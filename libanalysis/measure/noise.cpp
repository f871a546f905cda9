#include "libanalysis/measure/noise.h"

#include <boost/math/distributions/students_t.hpp>
#include <limits>
#include <numbers>

#include "libanalysis/model/sampling.h"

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

using FastStudent =
    boost::math::students_t_distribution<double,
                                         boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

struct Test {
  double margin = 0;
  double p_value = 0;
};

/// A side with one run is taken to spread like the other. Nothing if neither spreads.
std::optional<Test> welch_test(const Side& base, const Side& next) {
  const auto spread = [](const Side& side, const Side& other) {
    const Side& known = side.count > 1 ? side : other;
    return known.squares / (known.count - 1) / side.count;
  };
  const double a = spread(base, next);
  const double b = spread(next, base);
  if (a + b <= 0) return std::nullopt;
  const FastStudent t(base.count > 1 && next.count > 1
                          ? (a + b) * (a + b) / (a * a / (base.count - 1) + b * b / (next.count - 1))
                          : base.count + next.count - 2);
  const double error = std::sqrt(a + b);
  return Test{quantile(complement(t, kIntervalRisk / 2)) * error,
              2 * cdf(complement(t, std::abs(next.mean - base.mean) / error))};
}

/// Noise grows with the cost. After a large change the cheap side's runs therefore seem to say nothing about it,
/// unless the test goes by ratios.
std::optional<Test> test_of_ratios(std::span<const Observation> base, std::span<const Observation> next) {
  constexpr double kOffset = 0.01;  // of the larger mean, so that 0 has a logarithm
  const auto is_negative = [](const Observation& run) { return run.cost < 0; };
  if (std::any_of(base.begin(), base.end(), is_negative) || std::any_of(next.begin(), next.end(), is_negative))
    return std::nullopt;
  const double offset = kOffset * std::max(Side(base).mean, Side(next).mean);
  const auto logarithms = [&](std::span<const Observation> runs) {
    std::vector<Observation> result;
    for (const Observation& run : runs) result.push_back({std::log(run.cost + offset)});
    return Side(result);
  };
  return welch_test(logarithms(base), logarithms(next));
}

/// If the change and the noise stay as they are.
std::uint32_t runs_to_reach(double p_value, const Change& change, std::size_t runs_so_far) {
  constexpr std::uint32_t kMostRuns = 1000;
  const auto so_far = static_cast<double>(runs_so_far);
  const auto student = [](double runs) { return FastStudent(2 * (runs - 1)); };
  const double errors_in_margin =
      so_far > 1 ? quantile(complement(student(so_far), kIntervalRisk / 2)) : kNormalQuantile;
  const double errors_apart = std::abs(change.delta()) / change.margin.value_or(1) * errors_in_margin;
  auto runs = static_cast<std::uint32_t>(runs_so_far) + 1;
  while (runs < kMostRuns && 2 * cdf(complement(student(runs), errors_apart * std::sqrt(runs / so_far))) >= p_value)
    ++runs;
  return runs;
}

/// One side's runs, the cheapest first.
class Ranked {
 public:
  explicit Ranked(std::span<const Observation> runs) : runs_(runs.begin(), runs.end()) {
    std::stable_sort(runs_.begin(), runs_.end(),
                     [](const Observation& a, const Observation& b) { return a.cost < b.cost; });
    // Two such intervals around a median overlap in 95% of all cases.
    constexpr double kIntervalWidth = 0.7;
    const auto count = static_cast<double>(size());
    const auto outside = static_cast<std::size_t>(count / 2 - kIntervalWidth * std::sqrt(count));
    strays_ = size() < 3 ? 0 : std::max<std::size_t>(outside, 1);
  }

  std::size_t size() const { return runs_.size(); }

  const Observation& median() const { return runs_[(size() - 1) / 2]; }
  // The ends of the range without the runs that may be strays.
  double low() const { return runs_[strays_].cost; }
  double high() const { return runs_[size() - 1 - strays_].cost; }

  /// The shortest range that holds all runs but the strays.
  double spread() const {
    double shortest = std::numeric_limits<double>::infinity();
    for (std::size_t first = 0; first <= strays_; ++first)
      shortest = std::min(shortest, runs_[first + size() - 1 - strays_].cost - runs_[first].cost);
    return shortest;
  }

 private:
  std::vector<Observation> runs_;
  std::size_t strays_ = 0;
};

/// By how many of the base's spreads the two sides must lie apart. With normal noise and as many new runs, chance
/// does that once in 40 times, or once in 20 with three runs. The factors come from a simulation.
double spreads_apart(std::size_t runs) {
  constexpr double kByRuns[] = {0, 0, 4.1, 12.7, 2.2, 0.6, 0.2, 0.2, 0.2};
  return runs < std::size(kByRuns) ? kByRuns[runs] : 0;
}

}  // namespace

double Observation::margin() const { return kNormalQuantile * std::sqrt(variance); }

Measurement::Measurement(const Profile& profile, const Metric& metric, const Groups* groups, double scale)
    : scale_(scale) {
  const std::vector<Cost> totals = profile.totals();
  total_ = metric.of(totals);
  if (groups != nullptr) costs_ = group_costs(profile, metric, *groups);
  const std::optional<Sampling> sampling = sampling_of(profile, metric);
  if (!sampling) return;
  per_sample_ = sampling->per_sample;
  total_count_ = sampling->counts.of(totals);
  if (groups == nullptr) return;
  const bool counts_itself = sampling->counts.name == metric.name && metric.terms.front().factor == 1;
  counts_ = counts_itself ? costs_ : group_costs(profile, sampling->counts, *groups);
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
    const Test test = welch_test(base, next).value_or(Test());
    change.margin = std::max(change.margin.value_or(0), test.margin);
    const bool is_apart = test.p_value > 0 && test.p_value < kIntervalRisk;
    const Test by_ratios = is_apart ? test_of_ratios(base_runs, next_runs).value_or(test) : test;
    change.p_value = std::max(change.p_value, std::min(test.p_value, by_ratios.p_value));
  }
  change.is_real = change.p_value < kIntervalRisk;
  return change;
}

Observation median_of(std::span<const Observation> runs) { return Ranked(runs).median(); }

Change compare_for_growth(std::span<const Observation> base_runs, std::span<const Observation> next_runs) {
  if (base_runs.size() + next_runs.size() == 2) return compare(base_runs, next_runs);
  const Ranked base(base_runs);
  const Ranked next(next_runs);
  Change change{base.median().cost, next.median().cost};

  // Few new runs say little about their median, however many base runs there are.
  constexpr std::size_t kFewRuns = 5;
  const double gap =
      base.spread() * std::max(spreads_apart(base.size()), spreads_apart(std::max(next.size(), kFewRuns)));
  const double between_runs = (base.high() - change.base) + gap + (change.next - next.low());
  const double share = 1 / static_cast<double>(base.size()) + 1 / static_cast<double>(next.size());
  const double sampling = Observation{.variance = base.median().variance * share}.margin();
  change.margin = std::max(between_runs, sampling);
  change.is_real = next.low() > base.high() + gap && change.delta() > sampling;
  return change;
}

std::vector<bool> find_outliers(std::span<const Observation> runs) {
  // Normal noise puts one of five runs this far out less than once in a hundred times.
  constexpr double kSpreadsAway = 5, kLeastShare = 0.1;
  constexpr std::size_t kEnoughRuns = 4;
  std::vector<bool> is_outlier(runs.size());
  if (runs.size() < kEnoughRuns) return is_outlier;
  const Ranked ranked(runs);
  const Observation& median = ranked.median();
  const double farthest =
      std::max(kSpreadsAway * std::max(ranked.spread(), median.margin()), kLeastShare * std::abs(median.cost));
  for (std::size_t run = 0; run < runs.size(); ++run)
    is_outlier[run] = std::abs(runs[run].cost - median.cost) > farthest;
  return is_outlier;
}

void correct_for_many(const std::vector<Change*>& changes, std::size_t runs_a_side) {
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
    if (tested[rank]->is_real && !holds)
      tested[rank]->runs_to_decide =
          runs_to_reach(kRisk / static_cast<double>(tested.size()), *tested[rank], runs_a_side);
    tested[rank]->is_real = holds;
  }
}

}  // namespace profkit
