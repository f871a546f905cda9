#include "libanalysis/model/metrics.h"

#include <fmt/format.h>

#include "libanalysis/support/text.h"

namespace profkit {

std::size_t Metrics::intern(std::string_view name, std::string_view unit) {
  if (const auto column = column_of(name)) {
    if (stored[*column].unit == unit) return *column;
    throw Error(fmt::format("the metric '{}' comes in two units, '{}' and '{}'", name, stored[*column].unit, unit));
  }
  if (stored.size() == kMaxStored) throw Error(fmt::format("there are more than {} metrics", kMaxStored));
  stored.push_back({.name = std::string(name), .unit = std::string(unit), .terms = {{.column = stored.size()}}});
  return stored.size() - 1;
}

std::optional<std::size_t> Metrics::column_of(std::string_view name) const {
  for (std::size_t column = 0; column < stored.size(); ++column) {
    if (stored[column].name == name) return column;
  }
  return std::nullopt;
}

const Metric& Metrics::find(std::string_view name) const {
  if (name.empty() && !stored.empty()) return stored[default_column()];
  std::vector<const Metric*> with_unit;
  std::vector<std::string> names;
  for (const std::vector<Metric>* metrics : {&stored, &derived}) {
    for (const Metric& metric : *metrics) {
      if (metric.name == name) return metric;
      if (metric.unit == name) with_unit.push_back(&metric);
      names.push_back(metric.name);
    }
  }
  if (with_unit.size() == 1) return *with_unit.front();
  throw Error(fmt::format("there is no metric '{}'; the profile has: {}", name, join(names, ", ")));
}

bool Metrics::has(std::string_view name) const {
  const auto is_named = [&](const Metric& metric) { return metric.name == name; };
  return column_of(name) || std::any_of(derived.begin(), derived.end(), is_named);
}

void Metrics::keep_columns(std::size_t count) {
  derived.insert(derived.begin(), stored.begin() + static_cast<std::ptrdiff_t>(count), stored.end());
  stored.resize(count);
  for (Metric& metric : derived) {
    for (Metric::Term& term : metric.terms) {
      if (term.column >= count) term = {.column = 0, .factor = 0};
    }
  }
}

void Metrics::rename(std::string_view name, std::string_view new_name) {
  const std::optional<std::size_t> column = column_of(name);
  if (!column || has(new_name)) return;
  if (default_name == name) default_name = new_name;
  stored[*column].name = new_name;
}

std::vector<Metric> Metrics::all() const {
  std::vector<Metric> metrics = stored;
  metrics.insert(metrics.end(), derived.begin(), derived.end());
  return metrics;
}

constexpr std::string_view kCountEnding = "-samples";

std::string sample_count_name(std::string_view event) { return std::string(event).append(kCountEnding); }

std::string_view sampled_event(std::string_view count_name) {
  take_suffix(count_name, kCountEnding);
  return count_name;
}

}  // namespace profkit
