#include "libanalysis/diff/trend.h"

#include <fmt/format.h>

#include <cmath>

#include "libanalysis/names/names.h"
#include "libanalysis/support/units.h"

namespace profkit {

void Trend::explain(Event& event, const DiffReport& report) {
  const auto keep = [&](std::string_view& text) { text = texts_->emplace_back(text); };
  DiffReport& own =
      event.report = {.totals = report.totals, .rows = {}, .causes = report.causes, .provenance = report.provenance};
  for (Cause& cause : own.causes) {
    for (std::size_t& index : cause.path) {
      DiffRow& row = own.rows.emplace_back(report.rows[index]);
      index = own.rows.size() - 1;
      keep(row.object);
      keep(row.file);
      if (!row.history.before) continue;
      keep(row.history.before->object);
      keep(row.history.before->file);
    }
    for (ChangedLine& line : cause.lines) {
      if (line.base) keep(line.base->file);
      if (line.next) keep(line.next->file);
    }
  }
}

void TrendBuilder::add(std::string name, const Profile& profile, const Metric& metric) {
  if (trend_.points.empty()) std::tie(trend_.metric, trend_.unit) = std::tie(metric.name, metric.unit);
  if (metric.name != trend_.metric || metric.unit != trend_.unit) {
    throw Error(fmt::format("{} has {} ({}), and {} has {} ({}); a trend needs one metric, which --metric names",
                            trend_.points.front().name, trend_.metric, trend_.unit, name, metric.name, metric.unit));
  }
  const Groups functions = make_groups(profile.symbols);
  const Measurement measured(profile, metric, &functions);
  constexpr double kTooSmall = 0.05;  // of the least change: taking it for nothing does no harm
  const double smallest = kTooSmall * trend_.least.of(std::abs(measured.total().cost));
  for (const FunctionId id : functions.of.ids()) {
    const Observation self = measured.of(functions.of[id], &GroupCost::self);
    if (std::abs(self.cost) <= smallest) continue;
    Observation& sum = self_costs_[without_clone_marks(profile.symbols.name(id))][trend_.points.size()];
    sum = {sum.cost + self.cost, sum.variance + self.variance};
  }
  trend_.points.push_back({std::move(name), measured.total(), profile.metadata.provenance.has_estimated_total});
}

void TrendBuilder::add_function_events(bool is_noisy) {
  std::vector<bool> is_covered(trend_.points.size());  // the way to it from the previous point
  const auto cover = [&](const Shift& shift) {
    for (std::size_t point = shift.from + 1; point <= shift.to; ++point) is_covered[point] = true;
  };
  for (const Trend::Event& event : trend_.events) cover(event.shift);
  double largest_total = 0;
  for (const Trend::Point& point : trend_.points) largest_total = std::max(largest_total, std::abs(point.cost.cost));

  std::vector<Trend::Event> found;
  for (const auto& [name, costs] : self_costs_) {
    std::vector<Observation> series(trend_.points.size());
    for (const auto& [point, cost] : costs) series[point] = cost;
    const Amount least{trend_.least.of(largest_total)};
    const auto [lowest, highest] = std::ranges::minmax(series, {}, &Observation::cost);
    if (highest.cost - lowest.cost < least.number) continue;
    for (const Shift& shift : find_shifts(series, least, is_noisy)) found.push_back({shift, name});
  }
  // One comparison explains all that happened between two points.
  std::ranges::stable_sort(found, std::greater(),
                           [](const Trend::Event& event) { return event.shift.after - event.shift.before; });
  for (Trend::Event& event : found) {
    const auto first = is_covered.begin() + static_cast<std::ptrdiff_t>(event.shift.from) + 1;
    const auto end = is_covered.begin() + static_cast<std::ptrdiff_t>(event.shift.to) + 1;
    if (std::find(first, end, true) != end) continue;
    cover(event.shift);
    trend_.events.push_back(std::move(event));
  }
}

Trend TrendBuilder::finish() && {
  std::vector<Observation> totals;
  bool is_noisy = is_time(trend_.unit);
  for (const Trend::Point& point : trend_.points) is_noisy |= totals.emplace_back(point.cost).variance > 0;
  for (const Shift& shift : find_shifts(totals, trend_.least, is_noisy)) trend_.events.push_back({shift});
  add_function_events(is_noisy);
  std::ranges::stable_sort(trend_.events, {}, [](const Trend::Event& event) { return event.shift.from; });
  return std::move(trend_);
}

}  // namespace profkit
