#include "libanalysis/measure/shifts.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace profkit {
namespace {

/// Points that differ only by noise.
struct Plateau {
  std::size_t first = 0, end = 0;
  double mean = 0;
};

double middle_of(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// The standard deviation of a point, from how the differences between neighbours scatter. Steps and a slope hardly
/// change that.
double scatter_of(const std::vector<double>& values) {
  constexpr double kDeviationsPerMedian = 1.4826;  // in a normal distribution
  std::vector<double> differences;
  for (std::size_t index = 1; index < values.size(); ++index) differences.push_back(values[index] - values[index - 1]);
  const double slope = middle_of(differences);
  for (double& difference : differences) difference = std::abs(difference - slope);
  return kDeviationsPerMedian * middle_of(differences) / std::numbers::sqrt2;
}

/// Where plateaus begin, so that their squared errors and a price for each are least.
std::vector<std::size_t> best_starts(const std::vector<double>& values, double price) {
  std::vector<double> least(values.size() + 1, HUGE_VAL);
  std::vector<std::size_t> last_start(values.size() + 1);
  least[0] = 0;
  for (std::size_t end = 1; end <= values.size(); ++end) {
    double sum = 0, squares = 0;
    for (std::size_t first = end; first-- > 0;) {
      const double value = values[first] - values[end - 1];
      sum += value;
      squares += value * value;
      const double error = least[first] + price + squares - sum * sum / static_cast<double>(end - first);
      if (error < least[end]) std::tie(least[end], last_start[end]) = std::pair(error, first);
    }
  }
  std::vector<std::size_t> starts;
  for (std::size_t end = values.size(); end > 0; end = last_start[end]) starts.push_back(last_start[end]);
  return {starts.rbegin(), starts.rend()};
}

/// Evens out the spikes in `costs`.
std::vector<std::size_t> starts_in_noise(std::span<const Observation> series, std::vector<double>& costs) {
  constexpr double kOffset = 0.01;  // of the largest, so that 0 has a logarithm
  constexpr double kSpike = 4;      // deviations
  const auto [lowest, highest] = std::minmax_element(costs.begin(), costs.end());
  if (*lowest == *highest) return {0};
  // Noise grows with the cost, so this goes by ratios.
  const double offset = kOffset * std::max(*highest, -*lowest) - std::min(*lowest, 0.0);
  std::vector<double> values, sampling;
  for (const Observation& point : series) {
    values.push_back(std::log(point.cost + offset));
    sampling.push_back(std::sqrt(point.variance) / (point.cost + offset));
  }
  const double deviation = std::max(scatter_of(values), middle_of(sampling));
  for (std::size_t index = 1; index + 1 < values.size(); ++index) {
    const double above = values[index] - std::max(values[index - 1], values[index + 1]);
    if (above <= std::max(kSpike * deviation, std::abs(values[index + 1] - values[index - 1]))) continue;
    values[index] = (values[index - 1] + values[index + 1]) / 2;
    costs[index] = (costs[index - 1] + costs[index + 1]) / 2;
  }
  // Schwarz's criterion asks for 2 log n. The rest allows for a deviation that is itself estimated.
  const auto count = static_cast<double>(values.size());
  return best_starts(values, deviation * deviation * (3 * std::log(count) + 12));
}

class ShiftFinder {
 public:
  ShiftFinder(std::span<const Observation> series, Amount least, bool is_noisy) : least_(least) {
    for (const Observation& point : series) costs_.push_back(point.cost);
    std::vector<std::size_t> starts(series.size());
    std::iota(starts.begin(), starts.end(), 0);
    if (is_noisy) starts = starts_in_noise(series, costs_);
    starts.push_back(series.size());
    for (std::size_t index = 0; index + 1 < starts.size(); ++index) {
      const std::span<const double> own = std::span(costs_).subspan(starts[index], starts[index + 1] - starts[index]);
      plateaus_.push_back({starts[index], starts[index + 1],
                           std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(own.size())});
    }
  }

  std::vector<Shift> run() && {
    std::size_t first = 0;
    for (std::size_t next = 1; next < plateaus_.size(); ++next) {
      if (!is_step(next)) continue;
      add_creeps(first, next);
      add(Shift::Kind::step, next - 1, next);
      first = next;
    }
    add_creeps(first, plateaus_.size());
    return std::move(shifts_);
  }

 private:
  double rise(std::size_t from, std::size_t to) const { return plateaus_[to].mean - plateaus_[from].mean; }
  bool counts(std::size_t from, std::size_t to) const {
    return rise(from, to) != 0 && std::abs(rise(from, to)) >= least_.of(std::abs(plateaus_[from].mean));
  }

  /// A slope in noise is cut into plateaus too, but its neighbouring points are close.
  bool is_step(std::size_t next) const {
    constexpr double kMostOfIt = 0.7;
    const std::size_t point = plateaus_[next].first;
    return counts(next - 1, next) && (costs_[point] - costs_[point - 1]) / rise(next - 1, next) >= kMostOfIt;
  }

  /// Each goes from a low to the following high, or the other way, until the series turns by enough to count.
  void add_creeps(std::size_t first, std::size_t end) {
    std::size_t low = first, high = first;
    for (std::size_t at = first + 1; at < end; ++at) {
      const std::size_t start = std::min(low, high);
      const std::size_t extreme = std::max(low, high);
      if (counts(start, extreme) && counts(extreme, at) && rise(start, extreme) * rise(extreme, at) < 0) {
        add_creep(start, extreme);
        low = high = extreme;
      }
      if (rise(low, at) < 0) low = at;
      if (rise(high, at) > 0) high = at;
    }
    if (counts(std::min(low, high), std::max(low, high))) add_creep(std::min(low, high), std::max(low, high));
  }

  /// Without the flat ends, in which an extreme lies by chance.
  void add_creep(std::size_t from, std::size_t to) {
    constexpr double kFlat = 0.005;  // of the whole
    const double whole = rise(from, to);
    const std::size_t start = from, end = to;
    while (from + 1 < to && rise(start, from + 1) / whole < kFlat) ++from;
    while (from + 1 < to && rise(to - 1, end) / whole < kFlat) --to;
    add(Shift::Kind::creep, from, to);
  }

  void add(Shift::Kind kind, std::size_t from, std::size_t to) {
    const Plateau& before = plateaus_[from];
    const Plateau& after = plateaus_[to];
    Shift shift{kind,        before.end - 1, after.first, before.end - before.first, after.end - after.first,
                before.mean, after.mean};
    if (kind == Shift::Kind::creep) {
      // It goes on within the plateaus, so it is taken from middle to middle.
      const std::size_t earlier = shift.steady_before / 2;
      const std::size_t later = shift.steady_after / 2;
      shift = {kind,
               shift.from - earlier,
               shift.to + later,
               shift.steady_before - earlier,
               shift.steady_after - later,
               before.mean,
               after.mean};
    }
    shifts_.push_back(shift);
  }

  Amount least_;
  std::vector<double> costs_;
  std::vector<Plateau> plateaus_;
  std::vector<Shift> shifts_;
};

}  // namespace

std::vector<Shift> find_shifts(std::span<const Observation> series, Amount least, bool is_noisy) {
  return series.size() < 2 ? std::vector<Shift>() : ShiftFinder(series, least, is_noisy).run();
}

}  // namespace profkit
