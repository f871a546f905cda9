#include "libanalysis/diff/metric_pairs.h"

#include <fmt/core.h>

#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

const Unit* unit_of(const Metric& metric) { return find_unit(metric.unit); }

bool has_dimension(const Metric& metric, Dimension dimension) {
  return unit_of(metric) != nullptr && unit_of(metric)->dimension == dimension;
}

/// The power of ten by which the folded reader multiplied fractional counts: "1e-2" gives 100.
std::optional<Cost> parts_of_sample(const Metric& metric) {
  std::string_view unit = metric.unit;
  if (!take_prefix(unit, "1e-") || unit.size() != 1 || !is_digit(unit.front())) return std::nullopt;
  Cost parts = 1;
  for (char digit = '0'; digit < unit.front(); ++digit) parts *= 10;
  return parts;
}

/// Converts the coarser unit into the finer.
std::optional<MetricPair> in_one_unit(MetricPair pair) {
  if (pair.base.unit == pair.next.unit) return pair;
  const Unit* const base = unit_of(pair.base);
  const Unit* const next = unit_of(pair.next);
  Cost base_size = 1;
  Cost next_size = 1;
  if (base != nullptr && next != nullptr && base->dimension == next->dimension) {
    base_size = base->size;
    next_size = next->size;
  } else if (parts_of_sample(pair.base) || parts_of_sample(pair.next)) {
    base_size = parts_of_sample(pair.next).value_or(1);
    next_size = parts_of_sample(pair.base).value_or(1);
  } else {
    return std::nullopt;
  }
  Metric& coarse = base_size > next_size ? pair.base : pair.next;
  for (Metric::Term& term : coarse.terms) {
    term.factor = multiply_cost(term.factor, std::max(base_size, next_size) / std::min(base_size, next_size));
  }
  coarse.unit = (base_size > next_size ? pair.next : pair.base).unit;
  return pair;
}

bool counts_samples(const Metric& metric) { return metric.unit == kSamplesUnit || metric.name == kSamplesUnit; }

/// Sample counts of two named events are different things, and so are two kinds of memory.
bool is_same_kind(const Metric& a, const Metric& b) {
  if (counts_samples(a) && counts_samples(b)) {
    return a.name == kSamplesUnit || b.name == kSamplesUnit || sample_count_name(a.name) == b.name ||
           sample_count_name(b.name) == a.name;
  }
  const auto is_waiting = [](const Metric& metric) { return metric.name == "delay"; };  // Go's block and mutex profiles
  return has_dimension(a, Dimension::time) && has_dimension(b, Dimension::time) && !is_waiting(a) && !is_waiting(b);
}

std::string list_metrics(const Profile& profile) {
  std::vector<std::string> names;
  for (const Metric& metric : profile.metrics.all()) names.push_back(fmt::format("{} ({})", metric.name, metric.unit));
  return join(names, ", ");
}

}  // namespace

std::optional<MetricPair> pair_metric(const Metric& metric, const Profile& profile) {
  std::vector<Metric> same_kind;
  for (const Metric& other : profile.metrics.all()) {
    if (other.name == metric.name) {
      if (auto pair = in_one_unit({metric, other})) return pair;
    }
    if (is_same_kind(metric, other)) same_kind.push_back(other);
  }
  return same_kind.size() == 1 ? in_one_unit({metric, same_kind.front()}) : std::nullopt;
}

MetricPair choose_metrics(const Profile& base, const Profile& next, const std::string& name,
                          const std::string& next_name) {
  if (!next_name.empty()) {
    const MetricPair forced{base.metrics.find(name), next.metrics.find(next_name)};
    return in_one_unit(forced).value_or(forced);
  }
  std::vector<Metric> candidates;
  for (const Metric& metric : base.metrics.all()) {
    if (name.empty() || metric.name == name || metric.unit == name) candidates.push_back(metric);
  }
  // Recorders sample at different rates, so between formats time says more than counts.
  const auto rank = [&](const Metric& metric) {
    const bool is_better =
        base.metadata.recorded_as != next.metadata.recorded_as && has_dimension(metric, Dimension::time);
    return std::pair(name.empty() ? is_better : metric.name == name, metric.name == base.metrics.find("").name);
  };
  std::stable_sort(candidates.begin(), candidates.end(),
                   [&](const Metric& a, const Metric& b) { return rank(a) > rank(b); });
  for (const Metric& metric : candidates) {
    if (const auto pair = pair_metric(metric, next)) return *pair;
  }
  for (const Metric& metric : next.metrics.all()) {
    const auto pair = metric.name == name ? pair_metric(metric, base) : std::nullopt;
    if (pair) return {pair->next, pair->base};
  }
  throw Error(fmt::format(
      "{}. The base has {}; the new profile has {}. --metric and --new-metric can pair two",
      name.empty() ? "no metric is on both sides" : fmt::format("the metric '{}' is not on both sides", name),
      list_metrics(base), list_metrics(next)));
}

}  // namespace profkit
