#include "apps/profkit/print/diff_data.h"

#include <cmath>

namespace profkit {
namespace {

Datum whole(double number) { return static_cast<std::int64_t>(std::llround(number)); }
Datum margin_of(const Change& change) { return change.margin ? whole(*change.margin) : Datum(); }

}  // namespace

DataTable diff_table(const DiffView& view) {
  constexpr std::string_view kPresences[] = {"both", "new", "vanished"};
  const Datum reasons[] = {{}, "calls", "cost_per_call", "both"};
  DataTable table{{"name", "object", "file", "base_self", "new_self", "base_inclusive", "new_inclusive", "base_calls",
                   "new_calls", "self_margin", "inclusive_margin", "changed", "inclusive_changed", "presence", "reason",
                   "estimated"}};
  for (const DiffRow& row : std::span(view.report.rows).first(std::min(view.limit, view.report.rows.size()))) {
    table.rows.push_back({row.name, row.object, row.file, whole(row.self.base), whole(row.self.next),
                          whole(row.inclusive.base), whole(row.inclusive.next),
                          row.calls ? whole(row.calls->base) : Datum(), row.calls ? whole(row.calls->next) : Datum(),
                          margin_of(row.self), margin_of(row.inclusive), row.self.is_real, row.inclusive.is_real,
                          kPresences[row_of(row.presence)], reasons[row_of(row.reason)],
                          row.is_self_estimated || row.is_inclusive_estimated});
  }
  return table;
}

DataFields diff_fields(const DiffView& view) {
  constexpr std::string_view kNoises[] = {"none", "sampling", "runs"};
  const DiffReport& report = view.report;
  DataTable totals{{"metric", "new_metric", "unit", "base", "new", "margin", "changed"}};
  for (const auto& [metric, new_metric, unit, change] : report.totals) {
    totals.rows.push_back(
        {metric, new_metric, unit, whole(change.base), whole(change.next), margin_of(change), change.is_real});
  }
  DataTable causes{{"path", "change", "other_paths"}};
  for (const Cause& cause : report.causes) {
    std::vector<std::string> names;
    for (const std::size_t row : cause.path) names.push_back(report.rows[row].name);
    causes.rows.push_back({std::move(names), whole(cause.change), cause.has_other_paths});
  }
  DataTable gates{{"limit", "metric", "base", "new", "tripped"}};
  for (const Gate::Verdict& gate : view.verdicts) {
    gates.rows.push_back({gate.limit, gate.metric, whole(gate.change.base), whole(gate.change.next), gate.trips()});
  }
  const DiffReport::Total& total = report.totals.front();
  return {{"metric", total.metric},
          {"unit", total.unit},
          {"base_total", whole(total.change.base)},
          {"new_total", whole(total.change.next)},
          {"new_scale", report.new_scale},
          {"noise", kNoises[row_of(report.noise)]},
          {"totals", totals},
          {"gates", gates},
          {"causes", causes},
          {"functions", diff_table(view)}};
}

}  // namespace profkit
