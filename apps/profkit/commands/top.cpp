#include "apps/profkit/print/top_table.h"
#include "apps/profkit/screen.h"

namespace profkit {
namespace {

int run_top(const Arguments& arguments) {
  const auto [by, label] = parse_grouping(arguments.value("by").value_or("function"));
  const view::Top view{.by = by,
                       .sort = arguments.choice<SortBy>("sort"),
                       .limit = arguments.number("limit"),
                       .has_bounds = arguments.has("bounds"),
                       .has_margins = arguments.has("error"),
                       .label = label};
  const Result result = ask(arguments, arguments.inputs, view);
  const auto& report = std::get<TopReport>(result.report);
  return print_result(result, arguments, [&](Screen& screen) { print_top_table(report, screen.out, screen.width); });
}

}  // namespace

Command top_command() {
  return {
      "top",
      "INPUT...",
      "List the functions, lines, libraries or threads that cost the most",
      "  profkit top --hide libc.so callgrind.out.1234\n"
      "  profkit top --by object --sort inclusive run.perf\n"
      "  profkit top --by line --preset system,cxx-std --metric 'Ir,D1mr/Dr' callgrind.out.1234\n"
      "  profkit top --metric alloc_space --limit 0 --format json heap.pb.gz\n",
      {Option::text("by", "WHAT", "function (the default), object, file, line, thread, process or label:KEY",
                    {std::begin(kGroupNames), std::end(kGroupNames)}),
       Option::choice("sort", "COLUMN", kSortNames),
       Option::number("limit", "the number of rows, 0 for all", kRowsOnScreen).with_letter('n'),
       Option::flag("bounds", "add the lowest and highest self cost that the recording allows"),
       Option::flag("error", "add each figure's 95% interval, in a sampled profile"), style_option(), output_option()},
      run_top};
}

}  // namespace profkit
