#include "libanalysis/reports/tables.h"

namespace profkit {
namespace {

Datum datum_of(std::optional<std::int64_t> number) { return number ? Datum(*number) : Datum(); }

template <typename Row>
Datum calls_of(const Row& row) {
  return row.has_calls ? Datum(row.calls) : Datum();
}

Datum datum_of(const ColumnValue& value) {
  if (!value.divisor) return value.cost;
  const std::optional<double> ratio = value.number();
  return ratio ? Datum(*ratio) : Datum();
}

/// With several figures, each column is there as typed, for the self cost, and three more times.
void add_column_names(std::span<const MetricColumn> columns, DataTable& table) {
  if (!has_several_figures(columns)) return;
  for (const MetricColumn& column : columns) {
    for (const char* ending : {"", " inclusive", " estimated", " inclusive_estimated"}) {
      table.add_column(column.title + ending);
    }
  }
}

void add_column_figures(std::span<const ColumnFigures> columns, DataTable& table) {
  for (const auto& [self, inclusive] : columns)
    table.add({datum_of(self), datum_of(inclusive), self.is_estimated, inclusive.is_estimated});
}

}  // namespace

DataTable top_table(const TopReport& report) {
  DataTable table{{"name", "object", "file", "self", "inclusive", "calls", "self_estimated", "inclusive_estimated"}};
  if (report.has_bounds) table.columns.insert(table.columns.end(), {"self_low", "self_high"});
  if (report.has_margins) table.columns.insert(table.columns.end(), {"self_margin", "inclusive_margin"});
  const bool has_ids = report.by == GroupBy::thread || report.by == GroupBy::process;
  if (has_ids) table.columns.emplace_back("id");
  if (report.by == GroupBy::line) table.columns.emplace_back("line");
  add_column_names(report.columns, table);
  for (const TopRow& row : report.rows) {
    table.add({row.name, row.object, row.file, row.self, row.inclusive, datum_of(row.calls), row.is_self_estimated,
               row.is_inclusive_estimated});
    if (row.self_bounds) table.add({row.self_bounds->low, row.self_bounds->high});
    if (report.has_margins) table.add({row.self_margin, row.inclusive_margin});
    if (has_ids) table.add({datum_of(row.id)});
    if (report.by == GroupBy::line) table.add({std::int64_t{row.line}});
    add_column_figures(row.columns, table);
  }
  return table;
}

DataFields top_fields(const TopReport& report) {
  DataTable columns{{"name", "total"}};
  for (std::size_t index = 0; index < report.column_totals.size(); ++index)
    columns.add({report.columns[index].title, datum_of(report.column_totals[index])});
  return {{"metric", report.metric.name},
          {"unit", report.metric.unit},
          {"total", report.total},
          {"whole", report.whole},
          {"total_estimated", report.is_total_estimated},
          {"calls_estimated", report.are_calls_estimated},
          {"row_count", static_cast<std::int64_t>(report.row_count)},
          {"columns", columns},
          {"functions", top_table(report)}};
}

DataFields overview_fields(const Profile& profile, const Overview& facts) {
  DataTable metrics{{"name", "unit", "total", "default", "samples"}};
  for (const auto& [metric, total, is_default, samples] : facts.totals)
    metrics.add({metric.name, metric.unit, total, is_default, samples ? whole(*samples) : Datum()});
  DataTable build_ids{{"object", "build_id"}};
  for (const auto& [object, build_id] : facts.build_ids) build_ids.add({object, build_id});
  DataFields fields{{"format", profile.metadata.format},
                    {"body", profile.body_name()},
                    {"command", profile.metadata.command},
                    {"metrics", metrics}};
  for (const auto& [what, count] : facts.counts) fields.emplace_back(what, static_cast<std::int64_t>(count));
  fields.emplace_back("labels", facts.label_keys);
  fields.emplace_back("comments", profile.metadata.comments);
  fields.emplace_back("passes", profile.metadata.passes);
  fields.emplace_back("estimated", !facts.estimated.empty());
  fields.emplace_back("estimated_by", profile.metadata.provenance.estimated_by);
  fields.emplace_back("caveats", list_caveats(profile.metadata.provenance, &Caveat::key));
  fields.emplace_back("build_ids", build_ids);
  fields.emplace_back("duration", profile.metadata.duration);
  DataTable threads{{"name", "id", "process", "cost"}};
  for (const auto& [thread, cost] : facts.threads)
    threads.add({thread.name, datum_of(thread.id), datum_of(thread.process), cost});
  fields.emplace_back("threads", threads);
  return fields;
}

DataFields explanation_fields(const Profile& profile, const Explanation& explanation) {
  DataTable doubts{{"name", "object", "cost", "callers", "callees", "open"}};
  for (const auto& [function, cost, callers, callees, open] : explanation.doubts) {
    doubts.add({profile.symbols.name(function), profile.symbols.object(function), cost,
                static_cast<std::int64_t>(callers), static_cast<std::int64_t>(callees), open});
  }
  return {{"doubts", doubts}, {"valgrind_options", explanation.options}, {"short_options", explanation.short_options}};
}

DataTable tree_table(const Profile& profile, const CallTree& tree) {
  DataTable table{{"depth", "name", "object", "file", "self", "inclusive", "estimated"}};
  for (const TreeNode& node : tree.nodes) {
    const FunctionView function = profile.symbols.view(node.function);
    table.add({std::int64_t{node.depth}, function.name, function.object, function.file, node.self.now, node.total.now,
               tree.is_estimated});
  }
  return table;
}

DataTable neighbours_table(const Profile& profile, const std::vector<Neighbourhood>& functions) {
  DataTable table{{"function", "relation", "name", "object", "cost", "calls", "estimated"}};
  for (const Neighbourhood& around : functions) {
    const auto add = [&](std::string_view relation, FunctionId other, Cost cost, const Datum& calls,
                         bool is_estimated) {
      table.add({profile.symbols.name(around.function), relation, profile.symbols.name(other),
                 profile.symbols.object(other), cost, calls, is_estimated});
    };
    for (const GroupArc& arc : around.callers)
      add("caller", static_cast<FunctionId>(arc.caller), arc.inclusive, calls_of(arc), arc.is_inclusive_estimated);
    add("inclusive", around.function, around.cost.inclusive, calls_of(around.cost), around.cost.is_inclusive_estimated);
    add("self", around.function, around.cost.self, calls_of(around.cost), around.cost.is_self_estimated);
    for (const HiddenCallee& callee : around.hidden)
      add("hidden", callee.function, callee.cost, {}, callee.is_estimated);
    for (const GroupArc& arc : around.callees)
      add("callee", static_cast<FunctionId>(arc.callee), arc.inclusive, calls_of(arc), arc.is_inclusive_estimated);
  }
  return table;
}

DataTable lines_table(const Profile& profile, const Annotation& annotation) {
  DataTable table{{"function", "file", "line", "self", "inclusive", "estimated", "source", "hidden"}};
  add_column_names(annotation.columns, table);
  for (const LineCost& line : annotation.lines) {
    std::vector<std::string> hidden;  // the dearest first
    for (const HiddenCallee& callee : line.hidden) hidden.emplace_back(profile.symbols.name(callee.function));
    const std::vector<std::string>& source = annotation.sources.at(line.file).lines;
    table.add({profile.symbols.name(line.function), profile.symbols.files[line.file], std::int64_t{line.line},
               line.self, line.inclusive, line.is_estimated,
               line.line > 0 && line.line < source.size() ? Datum(std::string_view(source[line.line])) : Datum(),
               hidden});
    add_column_figures(line.columns, table);
  }
  return table;
}

DataTable instructions_table(const Profile& profile, const Disassembly& disassembly) {
  DataTable table{{"function", "address", "instruction", "self", "inclusive", "estimated", "executed", "taken", "file",
                   "line", "inlined", "source"}};
  add_column_names(disassembly.columns, table);
  const auto if_known = [](std::string_view text) { return text.empty() ? Datum() : Datum(text); };
  for (const InstructionRow& row : disassembly.instructions) {
    const auto& [self, inclusive] = row.columns.front();
    table.add({profile.symbols.name(row.function), static_cast<std::int64_t>(row.address), if_known(row.text),
               self.cost, inclusive.cost,
               self.is_estimated || inclusive.is_estimated || (row.jump && row.jump->is_estimated),
               row.jump ? Datum(row.jump->executed) : Datum(), row.jump ? Datum(row.jump->taken) : Datum(), row.file,
               std::int64_t{row.line}, if_known(row.inlined), if_known(disassembly.source_of(row))});
    if (has_several_figures(disassembly.columns)) add_column_figures(row.columns, table);
  }
  return table;
}

DataTable calls_table(const Profile& profile, const std::string& metric) {
  const Symbols& symbols = profile.symbols;
  std::vector<GroupArc> arcs = group_arcs(profile, profile.metrics.find(metric), make_groups(symbols));
  std::stable_sort(arcs.begin(), arcs.end(), [](const GroupArc& a, const GroupArc& b) { return a.cost > b.cost; });
  DataTable table{{"caller", "caller_object", "callee", "callee_object", "cost", "calls", "estimated", "inclusive",
                   "inclusive_estimated"}};
  for (const GroupArc& arc : arcs) {
    const auto caller = static_cast<FunctionId>(arc.caller);
    const auto callee = static_cast<FunctionId>(arc.callee);
    table.add({symbols.name(caller), symbols.object(caller), symbols.name(callee), symbols.object(callee), arc.cost,
               calls_of(arc), arc.is_estimated, arc.inclusive, arc.is_inclusive_estimated});
  }
  return table;
}

DataTable samples_table(const Profile& profile) {
  if (profile.stacks() == nullptr) throw Error("this profile has only a call graph, and so no samples");
  const Symbols& symbols = profile.symbols;
  const auto& [stacks, samples] = *profile.stacks();
  DataTable table{{"time", "function"}};
  const auto add_column = [&](const std::string& name) { table.add_column(name == "stack" ? "stack_" : name); };
  for (const Metric& metric : profile.metrics.stored) add_column(metric.name);
  const std::vector<std::string> keys = overview(profile).label_keys;
  for (const std::string& key : keys) add_column(key);
  table.cells.reserve(samples.size() * table.columns.size());
  for (const std::size_t row : samples.ids()) {
    const Sample& sample = samples[row];
    table.add({sample.time == Sample::kNoTime ? Datum() : sample.time,
               symbols.name(symbols.frames[stacks[sample.stack].frame].function)});
    table.cells.insert(table.cells.end(), samples.costs(row).begin(), samples.costs(row).end());
    for (const std::string& key : keys) {
      const std::optional<Label> label = symbols.find_label(sample.labels, key);
      table.add(
          {!label ? Datum() : (label->text != StringId::none ? Datum(symbols.strings[label->text]) : label->number)});
    }
  }
  return table;
}

}  // namespace profkit
