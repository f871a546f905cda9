#include "apps/profkit/pipeline.h"
#include "apps/profkit/print/data.h"
#include "apps/profkit/print/top_table.h"

namespace profkit {
namespace {

enum class Style { text, json, csv };

DataTable data_of(const TopReport& report) {
  DataTable table{{"name", "object", "file", "self", "inclusive", "calls", "self_estimated", "inclusive_estimated"}};
  for (const TopRow& row : report.rows) {
    table.rows.push_back({row.name, row.object, row.file, row.self, row.inclusive,
                          row.calls ? Datum(*row.calls) : Datum(), row.is_self_estimated, row.is_inclusive_estimated});
  }
  return table;
}

int run(const Arguments& arguments) {
  const auto style = arguments.choice<Style>("format", {"text", "json", "csv"});
  const TopOptions options{.metric = arguments.value("metric").value_or(""),
                           .by = arguments.choice<GroupBy>("by", {"function", "object", "file"}),
                           .sort = arguments.choice<SortBy>("sort", {"self", "inclusive", "calls", "name"}),
                           .limit = arguments.number("limit", kRowsOnScreen)};
  const Profile profile = load_inputs(arguments, kFunctionsOnly);
  const TopReport report = top(profile, options);
  const std::string path = arguments.value("output").value_or("-");
  Output out = Output::open(path);
  if (style == Style::text) {
    print_top_table(report, options, out, path == "-" ? terminal_width() : 0);
  } else if (style == Style::csv) {
    print_csv(data_of(report), out);
  } else {
    print_json({{"metric", report.metric.name},
                {"unit", report.metric.unit},
                {"total", report.total},
                {"row_count", static_cast<std::int64_t>(report.row_count)},
                {"functions", data_of(report)}},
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
           {"format", "STYLE", "text (default), json or csv"},
           kOutputOption},
          run};
}

}  // namespace profkit
