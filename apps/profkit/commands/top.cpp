#include "apps/profkit/pipeline.h"
#include "apps/profkit/print/data.h"
#include "apps/profkit/print/top_table.h"

namespace profkit {
namespace {

enum class Style { text, json, csv };

DataTable data_of(const TopReport& report, bool has_bounds) {
  DataTable table{{"name", "object", "file", "self", "inclusive", "calls", "self_estimated", "inclusive_estimated"}};
  if (has_bounds) table.columns.insert(table.columns.end(), {"self_low", "self_high"});
  for (const TopRow& row : report.rows) {
    table.rows.push_back({row.name, row.object, row.file, row.self, row.inclusive,
                          row.calls ? Datum(*row.calls) : Datum(), row.is_self_estimated, row.is_inclusive_estimated});
    if (row.self_bounds)
      table.rows.back().insert(table.rows.back().end(), {row.self_bounds->low, row.self_bounds->high});
  }
  return table;
}

int run(const Arguments& arguments) {
  const auto style = arguments.choice<Style>("format", {"text", "json", "csv"});
  const TopOptions options{.metric = arguments.metric(),
                           .by = arguments.choice<GroupBy>("by", {"function", "object", "file"}),
                           .sort = arguments.choice<SortBy>("sort", {"self", "inclusive", "calls", "name"}),
                           .limit = arguments.number("limit", kRowsOnScreen)};
  const bool has_bounds = arguments.has("bounds");
  Profile profile = has_bounds ? read_inputs(arguments, kFunctionsOnly) : load_inputs(arguments, kFunctionsOnly);
  const TopReport report =
      has_bounds ? top_with_bounds(profile, arguments.passes, options, arguments.log) : top(profile, options);
  const std::string path = arguments.value("output").value_or("-");
  Output out = Output::open(path);
  if (style == Style::text) {
    print_top_table(report, options, out, path == "-" ? terminal_width() : 0);
  } else if (style == Style::csv) {
    print_csv(data_of(report, has_bounds), out);
  } else {
    print_json({{"metric", report.metric.name},
                {"unit", report.metric.unit},
                {"total", report.total},
                {"row_count", static_cast<std::int64_t>(report.row_count)},
                {"functions", data_of(report, has_bounds)}},
               out);
  }
  out.commit();
  return 0;
}

}  // namespace

Command top_command() {
  return {"top",
          "INPUT...",
          "List the functions, objects or files that cost the most",
          "  profkit top --hide libc.so callgrind.out.1234\n"
          "  profkit top --by object --sort inclusive run.perf\n"
          "  profkit top --metric alloc_space --limit 0 --format json heap.pb.gz\n",
          {{"by", "WHAT", "function (default), object or file"},
           {"sort", "COLUMN", "self (default), inclusive, calls or name"},
           {"limit", "N", "the number of rows, 0 for all (default: 20)", 'n'},
           {"bounds", "", "add the lowest and highest self cost that the recording allows"},
           {"format", "STYLE", "text (default), json or csv"},
           kOutputOption},
          run};
}

}  // namespace profkit
