#include "apps/profkit/print/page.h"
#include "apps/profkit/print/source_text.h"
#include "apps/profkit/requests.h"

namespace profkit {
namespace {

int annotate_both_sides(const Arguments& arguments, const view::Lines& lines) {
  view::Diff view = comparison_of(arguments, arguments.values("base"), arguments.values("new"));
  if (view.base.empty() || view.next.empty() || arguments.inputs.size() > 1)
    throw Error("annotate compares FUNCTION --base FILE... --new FILE...");
  view.side_by_side = lines;
  const Result result = ask(arguments, {}, view);
  return print_result(result, arguments, [&](Screen& screen) {
    print_line_changes(std::get<LineChanges>(result.report), lines.context,
                       *text_page(screen.out, screen.width, screen.has_colours));
  });
}

int run_annotate(const Arguments& arguments) {
  const bool compares = arguments.has("base") || arguments.has("new");
  if (arguments.inputs.size() < (compares ? 1U : 2U))
    throw Error("annotate takes a function, and the profiles to look for it in");
  const view::Lines view{.function = arguments.inputs.front(),
                         .limit = arguments.number("limit"),
                         .context = std::min<std::size_t>(arguments.number("context"), UINT32_MAX),
                         .sources = source_places_of(arguments),
                         .instructions = arguments.has("asm"),
                         .symfs = arguments.value("symfs").value_or("")};
  if (compares) return annotate_both_sides(arguments, view);
  const Result result = ask(arguments, std::span(arguments.inputs).subspan(1), view);
  return print_result(result, arguments, [&](Screen& screen) {
    if (view.instructions) return print_instructions(result, screen);
    print_source(result, view.context, screen);
    const std::vector<LineCost>& lines = std::get<Annotation>(result.report).lines;
    if (std::all_of(lines.begin(), lines.end(), [](const LineCost& line) { return line.line == 0; }))
      arguments.log.warn("the profile has no lines here; compile with -g, and give perf script -F +srcline");
  });
}

}  // namespace

Command annotate_command() {
  std::vector<Option> options = source_options();
  options.insert(options.end(), {Option::flag("asm", "show the instructions, each below its source line"),
                                 Option::number("context", "the number of lines around those with cost", 2),
                                 Option::number("limit", "the number of functions, 0 for all", 5).with_letter('n'),
                                 style_option(), output_option()});
  for (const Option& option : comparison_options()) options.push_back(option);
  return {"annotate",
          "FUNCTION INPUT...",
          "Show a function's source lines or instructions with their cost",
          "  profkit annotate parse --hide libc.so callgrind.out.1234\n"
          "  profkit annotate --asm parse perf.data\n"
          "  profkit annotate parse --base before.cg --new after.cg\n"
          "  profkit annotate main.work --source-map /build/app=. cpu.pb.gz\n",
          options,
          run_annotate};
}

}  // namespace profkit
