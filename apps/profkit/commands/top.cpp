#include "apps/profkit/pipeline.h"
#include "apps/profkit/print/data.h"
#include "apps/profkit/print/top_table.h"
#include "apps/profkit/screen.h"
#include "libanalysis/reports/tables.h"

namespace profkit {
namespace {

int run(const Arguments& arguments) {
  const Style style = style_of(arguments);
  const TopOptions options{.metric = arguments.metric(),
                           .by = arguments.choice<GroupBy>("by", kGroupNames),
                           .sort = arguments.choice<SortBy>("sort", kSortNames),
                           .limit = arguments.number("limit", kRowsOnScreen),
                           .error = arguments.has("error")};
  const bool has_bounds = arguments.has("bounds");
  Profile profile = has_bounds ? read_inputs(arguments, kFunctionsOnly) : load_inputs(arguments, kFunctionsOnly);
  const TopReport report =
      has_bounds ? top_with_bounds(profile, arguments.passes, options, arguments.log) : top(profile, options);
  Screen screen(arguments);
  if (style == Style::text) print_top_table(report, options, screen.out, screen.width);
  if (style == Style::json) print_json(top_fields(report), screen.out);
  if (style == Style::csv) print_csv(top_table(report), screen.out);
  return screen.finish();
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
           {"error", "", "add each figure's 95% interval, in a sampled profile"},
           kStyleOption,
           kOutputOption},
          run};
}

}  // namespace profkit
