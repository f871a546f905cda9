#include "apps/profkit/print/top_table.h"
#include "apps/profkit/screen.h"

namespace profkit {
namespace {

int run_top(const Arguments& arguments) {
  const view::Top view{.by = arguments.choice<GroupBy>("by"),
                       .sort = arguments.choice<SortBy>("sort"),
                       .limit = arguments.number("limit"),
                       .has_bounds = arguments.has("bounds"),
                       .has_margins = arguments.has("error")};
  const Result result = ask(arguments, arguments.inputs, view);
  const auto& report = std::get<TopReport>(result.report);
  return print_result(result, arguments,
                      [&](Screen& screen) { print_top_table(report, view.by, screen.out, screen.width); });
}

}  // namespace

Command top_command() {
  return {
      "top",
      "INPUT...",
      "List the functions, objects or files that cost the most",
      "  profkit top --hide libc.so callgrind.out.1234\n"
      "  profkit top --by object --sort inclusive run.perf\n"
      "  profkit top --metric alloc_space --limit 0 --format json heap.pb.gz\n",
      {Option::choice("by", "WHAT", kGroupNames), Option::choice("sort", "COLUMN", kSortNames),
       Option::number("limit", "the number of rows, 0 for all", kRowsOnScreen).with_letter('n'),
       Option::flag("bounds", "add the lowest and highest self cost that the recording allows"),
       Option::flag("error", "add each figure's 95% interval, in a sampled profile"), style_option(), output_option()},
      run_top};
}

}  // namespace profkit
