#include "apps/profkit/print/page.h"
#include "apps/profkit/print/top_table.h"
#include "apps/profkit/screen.h"
#include "libanalysis/reports/diff_text.h"

namespace profkit {
namespace {

constexpr int kGateTripped = 1;

view::Diff view_of(const Arguments& arguments, Style style) {
  std::vector<std::string> base = arguments.values("base");
  std::vector<std::string> next = arguments.values("new");
  if (base.empty() && next.empty() && arguments.inputs.size() == 2) {
    base = {arguments.inputs.front()};
    next = {arguments.inputs.back()};
  } else if (base.empty() || next.empty() || !arguments.inputs.empty()) {
    throw Error("diff takes two profiles, or --base FILE... and --new FILE...");
  }
  view::Diff view = comparison_of(arguments, base, next);
  view.by = arguments.choice<GroupBy>("by");
  view.limit = arguments.number("limit");
  const auto is_gate = [](const Setting& setting) { return setting.option == kGateOption; };
  std::copy_if(arguments.options.begin(), arguments.options.end(), std::back_inserter(view.gates), is_gate);
  const bool names_format = format_for_path(arguments.value("output").value_or("-")) != nullptr;
  if (arguments.has("to") || (style == Style::text && names_format)) view.write = write_view_of(arguments);
  return view;
}

int run_diff(const Arguments& arguments) {
  const Style style = style_by_ending(arguments);
  const Result result = ask(arguments, {}, view_of(arguments, style));
  const auto& diff = std::get<DiffResult>(result.report);
  if (diff.written) {
    show_written(*diff.written);
  } else {
    print_result(result, style, arguments, [&](Screen& screen) {
      const std::unique_ptr<Page> page = style == Style::markdown
                                             ? markdown_page(screen.out)
                                             : text_page(screen.out, screen.width, screen.has_colours);
      print_diff(diff.view, *page);
    });
  }

  const bool is_said = !diff.written && style == Style::text && arguments.value("output").value_or("-") == "-";
  int status = 0;
  for (const Gate::Verdict& verdict : diff.view.verdicts) {
    if (!verdict.trips()) continue;
    status = kGateTripped;
    if (!is_said) arguments.log.warn(describe(verdict));
  }
  return status;
}

}  // namespace

Command diff_command() {
  std::vector<Option> options = comparison_options();
  options.insert(
      options.end(),
      {Option::text(kGateOption, "LIMIT", "exit with 1 on growth above [METRIC=]AMOUNT[@REGEX], such as 2%"),
       Option::choice("by", "WHAT", kFunctionGroupNames),
       Option::number("limit", "the number of rows, 0 for all", kRowsOnScreen).with_letter('n'),
       style_option(Style::markdown), output_option(),
       format_option("to", "write the difference as a profile, report or picture instead"), inverted_option()});
  for (const Option& option : source_options()) options.push_back(option);
  return {"diff",
          "BASE NEW",
          "Say what got slower or faster, and why",
          "  profkit diff before.cg after.cg\n"
          "  profkit diff --base a1.perf a2.perf a3.perf --new b1.perf b2.perf b3.perf\n"
          "  profkit diff --preset system --fail-above 2% --format markdown main.cg branch.cg\n"
          "  profkit diff before.pb.gz after.pb.gz -o change.html\n",
          options,
          run_diff};
}

}  // namespace profkit
