#include "apps/profkit/print/top_table.h"

#include <fmt/format.h>

#include "apps/profkit/print/figures.h"
#include "apps/profkit/print/text_table.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

std::string figure(Cost cost, bool is_estimated) { return (is_estimated ? "~" : "") + with_commas(cost); }

}  // namespace

void print_top_table(const TopReport& report, GroupBy by, Output& out, std::size_t width) {
  constexpr std::size_t kWidestObject = 24;
  const std::string_view noun = kGroupNames[row_of(by)];
  const Metric& metric = report.metric;
  const bool names_unit = metric.unit != kEventsUnit && !contains(metric.name, metric.unit);
  out << printable(fmt::format("{}: {}{} in {}", metric.name, figure(report.total, report.is_total_estimated),
                               names_unit ? ' ' + metric.unit : "", count_of(report.row_count, noun)))
      << (report.rows.size() < report.row_count ? fmt::format(", the first {} shown\n", report.rows.size()) : "\n");
  if (report.whole != report.total)
    out << "this is a difference; percentages are of " << with_commas(report.whole) << '\n';
  if (!report.other_metrics.empty()) {
    const std::string line = printable("also, with --metric: " + join(report.other_metrics, ", "));
    out << (width > 0 ? cut_to_width(line, width) : line) << '\n';
  }
  if (report.rows.empty()) return;

  const auto any_row = [&](auto test) { return std::any_of(report.rows.begin(), report.rows.end(), test); };
  const bool has_objects = by == GroupBy::function && any_row([](const TopRow& row) { return !row.object.empty(); });
  using enum Align;
  const bool has_bounds = report.has_bounds;
  const auto margin = [&](Cost cost) { return report.has_margins ? "±" + with_commas(cost) : ""; };
  const std::string error = report.has_margins ? "error" : "";
  TextTable table({right, right, right, right, right, right, right, right, right, left, name});
  table.add({"self", error, "%", has_bounds ? "lowest" : "", has_bounds ? "highest" : "", "inclusive", error, "%",
             report.rows.front().calls ? "calls" : "", has_objects ? "object" : "", std::string(noun)});
  for (const TopRow& row : report.rows) {
    std::string object = has_objects ? printable(base_name(row.object)) : "";
    if (width > 0) object = cut_to_width(object, kWidestObject);
    table.add({figure(row.self, row.is_self_estimated), margin(row.self_margin), percent(row.self, report.whole),
               has_bounds ? with_commas(row.self_bounds->low) : "",
               has_bounds ? with_commas(row.self_bounds->high) : "", figure(row.inclusive, row.is_inclusive_estimated),
               margin(row.inclusive_margin), percent(row.inclusive, report.whole),
               row.calls ? figure(*row.calls, report.are_calls_estimated) : "", object, std::string(row.name)});
  }
  table.print(out << '\n', width);
  if (report.has_margins) out << "\n± is the 95% interval from sampling alone; runs may differ by more\n";
  if (report.is_total_estimated || report.are_calls_estimated ||
      any_row([](const TopRow& row) { return row.is_self_estimated || row.is_inclusive_estimated; })) {
    out << '\n' << kEstimateLegend << (has_bounds ? "\n" : " (see top --bounds and fold --explain)\n");
  }
}

}  // namespace profkit
