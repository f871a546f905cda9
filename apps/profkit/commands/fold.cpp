#include <fmt/format.h>
#include <unistd.h>

#include "apps/profkit/print/text_table.h"
#include "apps/profkit/print/top_table.h"
#include "apps/profkit/requests.h"
#include "formats/requests/request_text.h"
#include "libanalysis/attribution/explain.h"
#include "libanalysis/model/estimated_share.h"
#include "libanalysis/support/printable.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

void print_doubts(const Profile& profile, const Metric& metric, std::span<const Doubt> doubts, Output& out) {
  constexpr std::size_t kMostRows = 8;
  constexpr double kMostOfIt = 0.9;
  double all = 0;
  for (const Doubt& doubt : doubts) all += static_cast<double>(doubt.open);
  out << "The graph does not tell which caller led to which callee in " << count_of(doubts.size(), "hidden function")
      << ":\n\n";
  using enum Align;
  TextTable table({right, right, right, right, aside, name});
  table.add({"of the doubt", metric.name, "callers", "callees", "object", "function"});
  std::size_t rows = 0;
  for (double shown = 0; rows < std::min(doubts.size(), kMostRows) && shown <= kMostOfIt * all; ++rows) {
    const Doubt& doubt = doubts[rows];
    shown += static_cast<double>(doubt.open);
    table.add({percent(doubt.open, static_cast<Cost>(all)), readable_amount(doubt.cost, metric.unit),
               std::to_string(doubt.callers), std::to_string(doubt.callees),
               std::string(base_name(profile.symbols.object(doubt.function))),
               std::string(profile.symbols.name(doubt.function))});
  }
  table.print(out, terminal_width());
  if (doubts.size() > rows) out << "and " << doubts.size() - rows << " more\n";
}

void print_advice(const Source& source, const Explanation& explanation, Output& out) {
  const bool is_like = !explanation.was_estimated && !explanation.options.empty();
  out << "\nFor the exact answer, record again:\n\n  " << printable(exact_recording_command(source, is_like)) << '\n';
  if (explanation.short_options.empty()) return;
  const bool is_all = explanation.short_options == explanation.options;
  out << "\nIf you run valgrind yourself, this removes " << (is_all ? "all" : "about 90%")
      << " of the doubt:\n\n  valgrind --tool=callgrind";
  for (const std::string& option : explanation.short_options) out << ' ' << shell_quoted(printable(option));
  out << " PROGRAM...\n";
  if (!is_all)
    out << "\n--valgrind-options FILE saves the " << count_of(explanation.options.size(), "option")
        << " for all of it.\n";
}

void print_explanation(const Source& source, const Result& result, Output& out) {
  const auto& explanation = std::get<Explanation>(result.report);
  if (describe_estimated_share(*result.profile, result.metric).empty()) {
    out << "Nothing is in doubt: the result is exact.\n";
    return;
  }
  if (!explanation.doubts.empty()) {
    print_doubts(*result.profile, result.metric, explanation.doubts, out);
  } else if (explanation.was_estimated || explanation.options.empty()) {
    out << "The estimates were in the input already, or do not come from hiding.\n";
  } else {
    out << "Hiding leaves no doubt. The estimates come from other passes, and need whole contexts.\n";
  }
  print_advice(source, explanation, out);
}

void run_explained(const Arguments& arguments) {
  if (arguments.value("output") == "-") throw Error("--explain prints to standard output, so -o must name a file");
  view::Explain view;
  if (arguments.has("output")) view.also_write = write_view_of(arguments);
  const Request request = request_of(arguments, arguments.inputs, view);
  const Result result = Runner().run(request, arguments.log);
  if (const std::optional<std::string> path = arguments.value("valgrind-options")) {
    Output list = open_output(*path);
    for (const std::string& option : std::get<Explanation>(result.report).options) list << printable(option) << '\n';
    list.commit();
  }
  Output out = Output::open("-");
  print_explanation(request.source, result, out);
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
  if (arguments.has("explain") || arguments.has("valgrind-options")) {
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
  options.push_back(
      Option::file("valgrind-options", "explain, and save all the options for a recording without doubt"));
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
