#include "libanalysis/model/metric_sum.h"

#include <fmt/format.h>

#include <algorithm>

#include "libanalysis/model/same_metric.h"

namespace profkit {
namespace {

/// A partner of another name counts only if it has none of its own name, and no other that is like it.
std::optional<MetricPair> partner_of(const Metric& metric, const Metrics& own, const std::vector<Metric>& known) {
  std::optional<MetricPair> pair = pair_metric(metric, known);
  if (!pair || pair->next.name == metric.name) return pair;
  const std::optional<MetricPair> back = pair_metric(pair->next, own.stored);
  return back && back->next.name == metric.name ? pair : std::nullopt;
}

void add_derived(const Metrics& from, const MetricSum::Plan& plan, Metrics& into) {
  for (Metric metric : from.derived) {
    const auto is_same = [&](const Metric& other) { return other.name == metric.name; };
    if (into.column_of(metric.name) || std::any_of(into.derived.begin(), into.derived.end(), is_same)) continue;
    for (Metric::Term& term : metric.terms) term.column = plan.targets[term.column].column;
    into.derived.push_back(std::move(metric));
  }
}

}  // namespace

MetricSum::Plan MetricSum::add(const Profile& part, Metrics& metrics) {
  const std::vector<Metric> known = metrics.stored;
  const bool has_costs = any_cost(part.totals());
  Plan plan;
  std::vector<bool> is_shared(known.size() + part.metrics.stored.size());
  for (const Metric& metric : part.metrics.stored) {
    const std::optional<MetricPair> pair = partner_of(metric, part.metrics, known);
    const std::size_t column = pair ? pair->next.terms.front().column : metrics.intern(metric.name, metric.unit);
    plan.targets.push_back({column, pair ? pair->base.terms.front().factor : 1});
    if (pair && pair->next.terms.front().factor != 1) {
      plan.rescaled.push_back(pair->next.terms.front());
      metrics.stored[column].unit = pair->next.unit;
    }
    if (!metric.description.empty()) metrics.stored[column].description = metric.description;
    columns_.resize(metrics.stored.size());
    State& state = columns_[column];
    const std::optional<Rate> rate = rate_of(part, metric);
    if (!has_costs_ || !state.rate) state.rate = rate;
    is_shared[column] = !has_costs_ || (state.is_in_all && (!rate || is_same_rate(state.rate, rate)));
  }
  add_derived(part.metrics, plan, metrics);
  if (has_costs_ && !has_costs) return plan;  // an empty part lacks nothing

  for (std::size_t column = 0; column < columns_.size(); ++column) columns_[column].is_in_all = is_shared[column];
  const std::size_t own_default = plan.targets[part.metrics.default_column()].column;
  if (has_costs_ && is_shared[metrics.default_column()]) return plan;
  const auto first_shared = std::find(is_shared.begin(), is_shared.end(), true);
  if (first_shared == is_shared.end()) {
    throw Error(
        fmt::format("it cannot be added to the others, as they share no metric, or only counts of samples at "
                    "different rates. It has {}; they have {}",
                    list_metrics(part.metrics.stored), list_metrics(known)));
  }
  const auto chosen = is_shared[own_default] ? own_default : static_cast<std::size_t>(first_shared - is_shared.begin());
  metrics.default_name = chosen == 0 && part.metrics.default_name.empty() ? "" : metrics.stored[chosen].name;
  has_costs_ = has_costs;
  return plan;
}

}  // namespace profkit
