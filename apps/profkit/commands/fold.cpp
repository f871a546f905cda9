#include <fmt/format.h>
#include <unistd.h>

#include "apps/profkit/print/text_table.h"
#include "apps/profkit/print/top_table.h"
#include "apps/profkit/requests.h"
#include "libanalysis/attribution/explain.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

void print_explanation(const Profile& profile, const Metric& metric, const Explanation& explanation, Output& out) {
  if (explanation.doubts.empty()) {
    out << (describe_estimated_share(profile, metric).empty()
                ? "Nothing is in doubt: the result is exact.\n"
                : "Hiding leaves no doubt. The estimates come from other passes, and need whole contexts:\n\n"
                  "  --separate-callers=1000\n");
    return;
  }
  out << "The graph does not tell which caller led to which callee in "
      << count_of(explanation.doubts.size(), "hidden function") << ":\n\n";
  using enum Align;
  TextTable table({right, right, right, right, left, name});
  table.add({metric.name, "%", "callers", "callees", "object", "function"});
  const Cost total = profile.total(metric);
  for (const Doubt& doubt : std::span(explanation.doubts).first(std::min(explanation.doubts.size(), kRowsOnScreen))) {
    table.add({readable_amount(doubt.cost, metric.unit), percent(doubt.cost, total), std::to_string(doubt.callers),
               std::to_string(doubt.callees), std::string(base_name(profile.symbols.object(doubt.function))),
               std::string(profile.symbols.name(doubt.function))});
  }
  table.print(out, terminal_width());
  if (explanation.doubts.size() > kRowsOnScreen)
    out << "and " << explanation.doubts.size() - kRowsOnScreen << " more\n";
  out << "\nFor the exact answer, record again with:\n\n  " << recording_command(explanation) << '\n';
}

void run_explained(const Arguments& arguments) {
  if (arguments.value("output") == "-") throw Error("--explain prints to standard output, so -o must name a file");
  view::Explain view;
  if (arguments.has("output")) view.also_write = write_view_of(arguments);
  const Result result = ask(arguments, arguments.inputs, view);
  Output out = Output::open("-");
  print_explanation(*result.profile, result.metric, std::get<Explanation>(result.report), out);
  out.commit();
}

void show_on_terminal(const Arguments& arguments) {
  const Result result = ask(arguments, arguments.inputs, view::Top{.limit = kRowsOnScreen});
  Output out = Output::open("-");
  print_top_table(std::get<TopReport>(result.report), out, terminal_width());
  out.commit();
  arguments.log.note("nothing was saved; add -o FILE to write the folded profile, or use `profkit top` for more rows");
}

int run_fold(const Arguments& arguments) {
  if (arguments.has("explain")) {
    run_explained(arguments);
  } else if (arguments.has("output") || arguments.has("to") || isatty(STDOUT_FILENO) == 0) {
    write_profile(arguments, files_of(arguments, arguments.inputs));
  } else {
    show_on_terminal(arguments);
  }
  return 0;
}

}  // namespace

Command fold_command() {
  std::vector<Option> options = write_options();
  options.push_back(inverted_option());
  options.push_back(Option::flag("explain", "list the hidden functions that force estimates, and how to avoid them"));
  return {"fold",
          "INPUT...",
          "Charge hidden code to its callers, and write the profile",
          "  profkit fold --hide libc.so,'libstdc++*' callgrind.out.1234 -o folded.cg\n"
          "  profkit fold --hide libuno.so --explain callgrind.out.1234\n"
          "  profkit fold --preset go-runtime cpu.pb.gz -o folded.pb.gz\n"
          "  perf script | profkit fold --hide-kind kernel - --to folded\n",
          options,
          run_fold};
}

}  // namespace profkit
