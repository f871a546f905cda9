#include "apps/profkit/pipeline.h"
#include "apps/profkit/print/data.h"
#include "apps/profkit/print/top_table.h"
#include "libanalysis/reports/tables.h"

namespace profkit {
namespace {

enum class Style { text, json, csv };

int run(const Arguments& arguments) {
  const auto style = arguments.choice<Style>("format", {"text", "json", "csv"});
  const TopOptions options{.metric = arguments.metric(),
                           .by = arguments.choice<GroupBy>("by", kGroupNames),
                           .sort = arguments.choice<SortBy>("sort", kSortNames),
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
    print_csv(top_table(report), out);
  } else {
    print_json(top_fields(report), out);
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
