#include "libanalysis/model/same_metric.h"

#include <fmt/format.h>

#include <algorithm>

#include "libanalysis/model/event_name.h"
#include "libanalysis/model/sampling.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

/// The power of ten by which the folded reader multiplied fractional counts: "1e-2" gives 100.
std::optional<Cost> parts_of_sample(const Metric& metric) {
  std::string_view unit = metric.unit;
  if (!take_prefix(unit, "1e-") || unit.size() != 1 || !is_digit(unit.front())) return std::nullopt;
  Cost parts = 1;
  for (char digit = '0'; digit < unit.front(); ++digit) parts *= 10;
  return parts;
}

enum class Clock { unspecified, cpu, wall, waiting };

Clock clock_of(std::string_view name) {
  // Go's block and mutex profiles, perf's --off-cpu, and valgrind's time in system calls.
  for (const std::string_view word : {"delay", "wait", "offcpu", "off-cpu", "off_cpu", "sysTime", "sysCpuTime"}) {
    if (contains(name, word)) return Clock::waiting;
  }
  if (name.starts_with("wall")) return Clock::wall;
  return name.starts_with("cpu") || name.starts_with("task-clock") ? Clock::cpu : Clock::unspecified;
}

bool is_same_time(const Metric& a, const Metric& b) {
  const Clock first = clock_of(a.name);
  const Clock second = clock_of(b.name);
  if (first == Clock::waiting || second == Clock::waiting) return false;
  if (first != second && first != Clock::unspecified && second != Clock::unspecified) return false;
  // Only perf says which code it counts.
  const auto is_from_perf = [](const Metric& metric) { return contains(metric.name, "-clock"); };
  return !is_from_perf(a) || !is_from_perf(b) || EventName(a.name).scope() == EventName(b.name).scope();
}

bool is_same_event(const EventName& a, const EventName& b) {
  return a.unit == b.unit && a.event == b.event && a.scope() == b.scope();
}

/// Sample counts of two named events are different things, and so are two kinds of memory.
bool is_same_kind(const Metric& a, const Metric& b) {
  if (counts_samples(a) != counts_samples(b)) return false;
  if (counts_samples(a)) {
    return a.name == kSamplesUnit || b.name == kSamplesUnit ||
           is_same_event(EventName(sampled_event(a.name)), EventName(sampled_event(b.name)));
  }
  if (is_time(a.unit) && is_time(b.unit)) return is_same_time(a, b);
  return is_same_event(EventName(a.name), EventName(b.name));
}

}  // namespace

std::optional<MetricPair> in_one_unit(MetricPair pair) {
  if (pair.base.unit == pair.next.unit) return pair;
  const Unit* const base = find_unit(pair.base.unit);
  const Unit* const next = find_unit(pair.next.unit);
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
  Metric& coarse = base_size >= next_size ? pair.base : pair.next;
  const Metric& fine = base_size >= next_size ? pair.next : pair.base;
  const Cost factor = std::max(base_size, next_size) / std::min(base_size, next_size);
  for (Metric::Term& term : coarse.terms) term.factor = multiply_cost(term.factor, factor);
  // Of two names for one unit the base's wins, unless the other says that it counts samples.
  const bool keeps_base = factor == 1 && fine.unit != kSamplesUnit;
  const std::string unit = keeps_base ? pair.base.unit : fine.unit;
  pair.base.unit = pair.next.unit = unit;
  return pair;
}

Metric in_smallest_unit(const Metric& metric) {
  const Unit* const unit = find_unit(metric.unit);
  if (unit == nullptr || unit->dimension == Dimension::count) return metric;
  Metric result = metric;
  result.unit = unit->dimension == Dimension::time ? "nanoseconds" : "bytes";
  for (Metric::Term& term : result.terms) term.factor = multiply_cost(term.factor, unit->size);
  return result;
}

std::optional<MetricPair> pair_metric(const Metric& metric, const std::vector<Metric>& others) {
  for (const Metric& other : others) {
    if (other.name != metric.name) continue;
    if (auto pair = in_one_unit({metric, other})) return pair;
  }
  const Metric* partner = nullptr;
  for (const Metric& other : others) {
    if (!is_same_kind(metric, other)) continue;
    if (partner != nullptr) return std::nullopt;
    partner = &other;
  }
  return partner != nullptr ? in_one_unit({metric, *partner}) : std::nullopt;
}

std::string list_metrics(const std::vector<Metric>& metrics) {
  std::vector<std::string> names;
  names.reserve(metrics.size());
  for (const Metric& metric : metrics) names.push_back(fmt::format("{} ({})", metric.name, metric.unit));
  return join(names, ", ");
}

}  // namespace profkit
