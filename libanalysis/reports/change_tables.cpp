#include "libanalysis/reports/change_tables.h"

#include "libanalysis/reports/change_words.h"

namespace profkit {
namespace {

Datum margin_of(const Change& change) { return change.margin ? whole(*change.margin) : Datum(); }
Datum count_datum(std::size_t count) { return static_cast<std::int64_t>(count); }
Datum text_of(const ChangedLine& line) { return line.text ? Datum(std::string_view(*line.text)) : Datum(); }

void add_history(const DiffRow& row, DataTable& table) {
  if (const std::optional<Matching::Row>& before = row.history.before) {
    table.add({before->name, before->object, before->file});
  } else {
    table.add({Datum(), Datum(), Datum()});
  }
  std::vector<std::string> base_parts = row.inlined;
  std::vector<std::string> new_parts = row.outlined;
  base_parts.insert(base_parts.end(), row.history.old_pieces.begin(), row.history.old_pieces.end());
  new_parts.insert(new_parts.end(), row.history.new_pieces.begin(), row.history.new_pieces.end());
  table.add({std::move(base_parts), std::move(new_parts)});
}

/// "path", "change", "other_paths", and the "file", "line" and "source" of its first line.
void add_cause(const Cause& cause, const DiffReport& report, DataTable& table) {
  std::vector<std::string> names;
  names.reserve(cause.path.size());
  for (const std::size_t row : cause.path) names.push_back(report.rows[row].name);
  table.add({std::move(names), whole(cause.change), cause.has_other_paths});
  if (cause.lines.empty()) return table.add({Datum(), Datum(), Datum()});
  const ChangedLine& line = cause.lines.front();
  table.add({line.shown().file, std::int64_t{line.shown().number}, text_of(line)});
}

DataTable cause_lines_table(const DiffReport& report) {
  DataTable table{{"cause", "side", "file", "line", "change", "estimated", "source"}};
  for (std::size_t index = 0; index < report.causes.size(); ++index) {
    for (const ChangedLine& line : report.causes[index].lines) {
      table.add({count_datum(index), std::string_view(line.next ? "new" : "base"), line.shown().file,
                 std::int64_t{line.shown().number}, whole(line.blamed), line.is_estimated, text_of(line)});
    }
  }
  return table;
}

}  // namespace

DataTable diff_table(const DiffView& view) {
  constexpr std::string_view kPresences[] = {"both", "new", "vanished"};
  const Datum reasons[] = {{}, "calls", "cost_per_call", "both"};
  DataTable table{{"name",
                   "object",
                   "file",
                   "base_self",
                   "new_self",
                   "base_inclusive",
                   "new_inclusive",
                   "base_calls",
                   "new_calls",
                   "self_margin",
                   "inclusive_margin",
                   "changed",
                   "inclusive_changed",
                   "presence",
                   "reason",
                   "estimated",
                   "base_name",
                   "base_object",
                   "base_file",
                   "base_parts",
                   "new_parts",
                   "runs_to_decide"}};
  for (const DiffRow& row : std::span(view.report.rows).first(std::min(view.limit, view.report.rows.size()))) {
    table.add({row.name, row.object, row.file, whole(row.self.base), whole(row.self.next), whole(row.inclusive.base),
               whole(row.inclusive.next), row.calls ? whole(row.calls->base) : Datum(),
               row.calls ? whole(row.calls->next) : Datum(), margin_of(row.self), margin_of(row.inclusive),
               row.self.is_real, row.inclusive.is_real, kPresences[row_of(row.presence)], reasons[row_of(row.reason)],
               row.is_self_estimated || row.is_inclusive_estimated});
    add_history(row, table);
    table.add({row.self.runs_to_decide > 0 ? count_datum(row.self.runs_to_decide) : Datum()});
  }
  return table;
}

DataFields diff_fields(const DiffView& view) {
  constexpr std::string_view kNoises[] = {"none", "sampling", "runs"};
  const DiffReport& report = view.report;
  DataTable totals{{"metric", "new_metric", "unit", "base", "new", "margin", "changed"}};
  for (const auto& [metric, new_metric, unit, change] : report.totals) {
    totals.add({metric, new_metric, unit, whole(change.base), whole(change.next), margin_of(change), change.is_real});
  }
  DataTable causes{{"path", "change", "other_paths", "file", "line", "source"}};
  for (const Cause& cause : report.causes) add_cause(cause, report, causes);
  DataTable gates{{"limit", "metric", "base", "new", "tripped"}};
  for (const Gate::Verdict& gate : view.verdicts) {
    gates.add({gate.limit, gate.metric, whole(gate.change.base), whole(gate.change.next), gate.trips()});
  }
  const DiffReport::Total& total = report.totals.front();
  return {{"metric", total.metric},
          {"unit", total.unit},
          {"base_total", whole(total.change.base)},
          {"new_total", whole(total.change.next)},
          {"total_estimated", report.provenance.has_estimated_total},
          {"caveats", list_caveats(report.provenance, &Caveat::key)},
          {"new_scale", report.new_scale},
          {"noise", kNoises[row_of(report.noise)]},
          {"outliers", static_cast<std::int64_t>(report.outliers)},
          {"totals", totals},
          {"gates", gates},
          {"causes", causes},
          {"cause_lines", cause_lines_table(report)},
          {"functions", diff_table(view)}};
}

DataTable line_changes_table(const LineChanges& changes) {
  DataTable table{{"function", "file", "line", "base_file", "base_line", "base_self", "new_self", "base_inclusive",
                   "new_inclusive", "estimated", "source"}};
  for (const auto& [row, lines] : changes.functions) {
    for (const ChangedLine& line : lines) {
      table.add({row.name});
      for (const std::optional<ChangedLine::Place>& place : {line.next, line.base})
        table.add({place ? Datum(place->file) : Datum(), place ? Datum(std::int64_t{place->number}) : Datum()});
      table.add({whole(line.self.base), whole(line.self.next), whole(line.inclusive.base), whole(line.inclusive.next),
                 line.is_estimated, text_of(line)});
    }
  }
  return table;
}

DataFields trend_fields(const Trend& trend) {
  const auto if_given = [](const std::string& text) { return text.empty() ? Datum() : Datum(std::string_view(text)); };
  DataTable points{{"name", "cost", "margin", "estimated"}};
  for (const auto& [name, cost, is_estimated] : trend.points)
    points.add({name, whole(cost.cost), cost.variance > 0 ? whole(cost.margin()) : Datum(), is_estimated});
  DataTable events{{"kind", "base", "new", "function", "base_cost", "new_cost"}};
  DataTable causes{{"event", "path", "change", "other_paths", "file", "line", "source"}};
  for (const auto& [shift, function, report] : trend.events) {
    for (const Cause& cause : report.causes) {
      causes.add({count_datum(events.size())});
      add_cause(cause, report, causes);
    }
    events.add({std::string_view(shift.kind == Shift::Kind::step ? "step" : "creep"), trend.points[shift.from].name,
                trend.points[shift.to].name, if_given(function), whole(shift.before), whole(shift.after)});
  }
  return {{"metric", trend.metric}, {"unit", trend.unit}, {"function", if_given(trend.function)},
          {"events", events},       {"causes", causes},   {"points", points}};
}

}  // namespace profkit
