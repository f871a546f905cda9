#include "apps/profkit/print/page.h"
#include "apps/profkit/screen.h"
#include "libanalysis/reports/trend_text.h"

namespace profkit {
namespace {

int run_trend(const Arguments& arguments) {
  view::History view{.function = arguments.value("function").value_or(""), .sources = source_places_of(arguments)};
  if (const std::optional<std::string> least = arguments.value("min")) view.least = Amount::parse(*least);
  if (format_for_path(suggestive_path(arguments)) == &format_named("html")) view.page = arguments.value("output");
  const Result result = ask(arguments, arguments.inputs, view);
  if (view.page) return 0;
  return print_result(result, style_by_ending(arguments), arguments, [&](Screen& screen) {
    const auto& trend = std::get<Trend>(result.report);
    screen.out << printable(trend_summary(trend)) << '\n';
    const std::unique_ptr<Page> page = text_page(screen.out, screen.width, screen.has_colours);
    print_points(trend, *page);
    for (const Trend::Event& event : trend.events) print_event(trend, event, *page);
  });
}

}  // namespace

Command trend_command() {
  std::vector<Option> options{
      Option::text("function", "NAME", "follow this function's inclusive cost, and not the total"),
      Option::text("min", "AMOUNT", "the least change that counts (default: 1%)"), style_option(), output_option()};
  for (const Option& option : source_options()) options.push_back(option);
  return {"trend",
          "DATABASE",
          "Show where the cost stepped or crept over a database's profiles, and why",
          "  profkit trend runs.profdb\n"
          "  profkit trend runs.profdb --function parse --min 5%\n"
          "  profkit trend runs.profdb --preset system -o trend.html\n",
          options,
          run_trend};
}

}  // namespace profkit
