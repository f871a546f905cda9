#include <fmt/format.h>

#include "apps/profkit/print/figures.h"
#include "apps/profkit/print/text_table.h"
#include "apps/profkit/screen.h"

namespace profkit {
namespace {

constexpr std::size_t kMostFunctions = 5;

/// Returns whether a figure is estimated.
bool print_neighbourhood(const Profile& profile, const Neighbourhood& around, const Figures& figures, std::size_t limit,
                         Screen& screen) {
  using enum Align;
  TextTable table({left, right, right, right, aside, name});
  bool has_estimate = false;
  const auto add = [&](const std::string& role, FunctionId function, Cost cost, const std::string& calls,
                       bool is_estimated, Colour colour) {
    has_estimate |= is_estimated;
    const FunctionView own = profile.symbols.view(function);
    table.add({role, figures.amount(cost, is_estimated), figures.share(cost), calls, std::string(base_name(own.object)),
               std::string(own.name)},
              screen.has_colours ? colour : Colour::none, own.file);
  };
  const auto calls_of = [&](const auto& row, bool is_estimated) -> std::string {
    if (!row.has_calls) return profile.has_call_counts() ? "inlined" : "";
    return marked(with_commas(row.calls), is_estimated || figures.provenance.has_estimated_calls);
  };
  const auto add_first = [&](const auto& rows, auto add_row) {
    for (const auto& row : std::span(rows).first(std::min(rows.size(), limit))) add_row(row);
    if (rows.size() > limit) table.add({"", "", "", "", "", fmt::format("and {} more", rows.size() - limit)});
  };
  const auto add_arcs = [&](const std::string& role, const std::vector<GroupArc>& arcs, Groups::Id GroupArc::*other) {
    add_first(arcs, [&](const GroupArc& arc) {
      add(role, static_cast<FunctionId>(arc.*other), arc.inclusive, calls_of(arc, arc.is_inclusive_estimated),
          arc.is_inclusive_estimated, Colour::none);
    });
  };

  table.add({"", "cost", "%", profile.has_call_counts() ? "calls" : "",
             profile.symbols.objects.size() > 1 ? "object" : "", "function"});
  add_arcs("called by", around.callers, &GroupArc::caller);
  add("inclusive", around.function, around.cost.inclusive, calls_of(around.cost, false),
      figures_of(around.cost).inclusive.is_marked(), Colour::bold);
  add("self", around.function, around.cost.self, "", figures_of(around.cost).self.is_marked(), Colour::bold);
  add_first(around.hidden, [&](const HiddenCallee& callee) {
    add("  hidden", callee.function, callee.cost, "", callee.is_estimated, Colour::dim);
  });
  add_arcs("calls", around.callees, &GroupArc::callee);
  table.print(screen.out << '\n', screen.width);
  return has_estimate;
}

void print_callers(const Result& result, std::size_t limit, Screen& screen) {
  const Profile& profile = *result.profile;
  const auto& found = std::get<std::vector<Neighbourhood>>(result.report);
  const Figures figures(result);
  const std::size_t shown = limit == 0 ? found.size() : std::min(found.size(), kMostFunctions);
  screen.out << printable(figures.headline()) << '\n';
  bool has_estimate = false;
  for (const Neighbourhood& around : std::span(found).first(shown)) {
    has_estimate |= print_neighbourhood(profile, around, figures, limit == 0 ? SIZE_MAX : limit, screen);
  }
  if (shown < found.size())
    screen.out << fmt::format("\n{} more functions match; --limit 0 shows all\n", found.size() - shown);
  if (has_estimate) screen.out << '\n' << kEstimateLegend << '\n';
}

int run_callers(const Arguments& arguments) {
  if (arguments.inputs.size() < 2) throw Error("callers takes a function, and the profiles to look for it in");
  const Result result = ask(arguments, std::span(arguments.inputs).subspan(1), view::Callers{arguments.inputs.front()});
  return print_result(result, arguments,
                      [&](Screen& screen) { print_callers(result, arguments.number("limit"), screen); });
}

}  // namespace

Command callers_command() {
  return {"callers",
          "FUNCTION INPUT...",
          "Show who calls a function, and what it calls",
          "  profkit callers malloc callgrind.out.1234\n"
          "  profkit callers '^Parser::' --hide libc.so run.perf\n",
          {Option::number("limit", "the number of callers and of callees, 0 for all", 10).with_letter('n'),
           style_option(), output_option()},
          run_callers};
}

}  // namespace profkit
