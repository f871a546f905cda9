#include "libanalysis/reports/trend_text.h"

#include <fmt/format.h>

#include "libanalysis/names/short_names.h"
#include "libanalysis/reports/change_words.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

std::string amount_at(const Trend& trend, const Trend::Point& point) {
  return (point.is_estimated ? "~" : "") + readable_amount(point.cost.cost, trend.unit);
}

}  // namespace

std::string trend_summary(const Trend& trend) {
  const Trend::Point& first = trend.points.front();
  const Trend::Point& last = trend.points.back();
  const auto is_step = [](const Trend::Event& event) { return event.shift.kind == Shift::Kind::step; };
  const auto steps = static_cast<std::size_t>(std::count_if(trend.events.begin(), trend.events.end(), is_step));
  const std::string least =
      trend.least.is_percent ? fmt::format("{}%", trend.least.number) : readable_amount(trend.least.number, trend.unit);
  return fmt::format("{}{} went from {} to {} ({}) in {}, with {} and {} of {} or more.", trend.metric,
                     trend.function.empty() ? "" : " in and below " + trend.function, amount_at(trend, first),
                     amount_at(trend, last), signed_percent(last.cost.cost - first.cost.cost, first.cost.cost),
                     count_of(trend.points.size(), "profile"), count_of(steps, "step"),
                     count_of(trend.events.size() - steps, "creep"), least);
}

void print_event(const Trend& trend, const Trend::Event& event, Page& page) {
  const Shift& shift = event.shift;
  const double change = shift.after - shift.before;
  const std::string span = shift.kind == Shift::Kind::step
                               ? "Step at " + trend.points[shift.to].name
                               : fmt::format("Creep from {} to {}, in {}", trend.points[shift.from].name,
                                             trend.points[shift.to].name, count_of(shift.to - shift.from, "step"));
  const std::string size = event.function.empty()
                               ? "(" + signed_percent(change, shift.before) + ")"
                               : "in " + bare_name(event.function) + ", while the total has no clear change";
  page.heading(fmt::format("{}: {} {}", span, signed_number(change, trend.unit), size));
  if (event.report.causes.empty()) return page.sentence("No function stands out.", Colour::dim);
  print_causes(event.report, page);
}

void print_points(const Trend& trend, Page& page) {
  std::vector<Page::Row> rows;
  double previous = trend.points.front().cost.cost;
  for (const Trend::Point& point : trend.points) {
    const double change = point.cost.cost - previous;
    rows.push_back({{point.name, amount_at(trend, point),
                     point.cost.variance > 0 ? "±" + readable_amount(point.cost.margin(), trend.unit) : "",
                     rows.empty() ? "" : signed_percent(change, previous), ""}});
    previous = point.cost.cost;
  }
  for (const auto& [shift, function, report] : trend.events) {
    for (std::size_t point = shift.from + 1; point <= shift.to; ++point) {
      rows[point].cells.back() = shift.kind == Shift::Kind::step ? "step" : "creep";
      rows[point].colour = colour_of(shift.after - shift.before, true);
    }
  }
  page.heading("Profiles, in the order of import");
  page.table({{"profile", Align::left, true}, {trend.metric}, {"noise"}, {"change"}, {"", Align::left}}, rows);
}

}  // namespace profkit
