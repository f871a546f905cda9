#include <fmt/core.h>

#include "apps/profkit/pipeline.h"
#include "apps/profkit/print/data.h"
#include "apps/profkit/print/figures.h"
#include "apps/profkit/print/text_table.h"
#include "apps/profkit/screen.h"
#include "libanalysis/reports/tables.h"

namespace profkit {
namespace {

constexpr std::size_t kMostFunctions = 5;

/// Returns whether a figure is estimated.
bool print_neighbourhood(const Profile& profile, const Neighbourhood& around, const Figures& figures, std::size_t limit,
                         Screen& screen) {
  using enum Align;
  TextTable table({left, right, right, right, left, name});
  bool has_estimate = false;
  const auto add = [&](const std::string& role, FunctionId function, Cost cost, std::optional<std::int64_t> calls,
                       bool is_estimated, Colour colour) {
    has_estimate |= is_estimated;
    table.add({role, figures.amount(cost, is_estimated), figures.share(cost),
               calls && profile.has_call_counts() ? with_commas(*calls) : "",
               cut_to_width(printable(base_name(profile.symbols.object(function))), screen.width == 0 ? SIZE_MAX : 24),
               std::string(profile.symbols.name(function))},
              screen.has_colours ? colour : Colour::none);
  };
  const auto add_arcs = [&](const std::string& role, const std::vector<GroupArc>& arcs, Groups::Id GroupArc::*other) {
    for (const GroupArc& arc : std::span(arcs).first(std::min(arcs.size(), limit))) {
      add(role, static_cast<FunctionId>(arc.*other), arc.cost, arc.calls, arc.is_estimated, Colour::none);
    }
    if (arcs.size() > limit) table.add({"", "", "", "", "", fmt::format("and {} more", arcs.size() - limit)});
  };
  table.add({"", "cost", "%", profile.has_call_counts() ? "calls" : "",
             profile.symbols.objects.size() > 1 ? "object" : "", "function"});
  add_arcs("called by", around.callers, &GroupArc::caller);
  add("inclusive", around.function, around.cost.inclusive, around.cost.calls, around.cost.is_inclusive_estimated,
      Colour::bold);
  add("self", around.function, around.cost.self, std::nullopt, around.cost.is_self_estimated, Colour::bold);
  add_arcs("calls", around.callees, &GroupArc::callee);
  table.print(screen.out << '\n', screen.width);
  return has_estimate;
}

int run(const Arguments& arguments) {
  if (arguments.inputs.size() < 2) throw Error("callers takes a function, and the profiles to look for it in");
  const Style style = style_of(arguments);
  const std::size_t limit = arguments.number("limit", 10);
  const Profile profile = load_inputs(arguments.with_inputs(std::span(arguments.inputs).subspan(1)), kFunctionsOnly);
  const Metric& metric = profile.metrics.find(arguments.metric());
  const std::vector<Neighbourhood> found =
      neighbourhoods(profile, metric, find_functions(profile, arguments.inputs.front()));
  Screen screen(arguments);
  if (style == Style::json) print_json_array(neighbours_table(profile, found), screen.out);
  if (style == Style::csv) print_csv(neighbours_table(profile, found), screen.out);
  if (style != Style::text) return screen.finish();

  const Figures figures{metric, profile.whole(metric)};
  const std::size_t shown = limit == 0 ? found.size() : std::min(found.size(), kMostFunctions);
  screen.out << printable(figures.headline()) << '\n';
  bool has_estimate = false;
  for (const Neighbourhood& around : std::span(found).first(shown)) {
    has_estimate |= print_neighbourhood(profile, around, figures, limit == 0 ? SIZE_MAX : limit, screen);
  }
  if (shown < found.size())
    screen.out << fmt::format("\n{} more functions match; --limit 0 shows all\n", found.size() - shown);
  if (has_estimate) screen.out << '\n' << kEstimateLegend << '\n';
  return screen.finish();
}

}  // namespace

Command callers_command() {
  return {"callers",
          "FUNCTION INPUT...",
          "Show who calls a function, and what it calls",
          "  profkit callers malloc callgrind.out.1234\n"
          "  profkit callers '^Parser::' --hide libc.so run.perf\n",
          {{"limit", "N", "the number of callers and of callees, 0 for all (default: 10)", 'n'},
           kStyleOption,
           kOutputOption},
          run};
}

}  // namespace profkit
