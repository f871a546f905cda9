#include <fmt/format.h>

#include "apps/profkit/print/figures.h"
#include "apps/profkit/print/text_table.h"
#include "apps/profkit/screen.h"
#include "libanalysis/names/names.h"

namespace profkit {
namespace {

std::string heading_of(std::string_view recorded, const SourceFile& file, std::size_t last_line) {
  if (recorded.empty()) return "no source file is known";
  if (!file.path) return std::string(recorded) + " (not found; see --source-dir and --source-map)";
  return *file.path + (file.lines.size() <= last_line ? " (shorter than when it was recorded)" : "");
}

void print_file(std::span<const LineCost> lines, std::string_view recorded, const SourceFile& file, std::size_t context,
                const Figures& figures, Screen& screen) {
  const std::vector<std::string>& source = file.lines;
  using enum Align;
  TextTable table({right, right, right, right, left});
  table.add({"self", "inclusive", "%", "line", heading_of(recorded, file, lines.back().line)});
  std::size_t next = 1;
  const auto add_plain = [&](std::size_t end) {
    for (; next < std::min(end, source.size()); ++next)
      table.add({"", "", "", std::to_string(next), source[next]}, screen.has_colours ? Colour::dim : Colour::none);
  };
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const LineCost& line = lines[index];
    if (line.line > next + context) {
      if (index > 0 && file.path) table.add({"", "", "", "...", ""});
      next = line.line - context;
    }
    add_plain(line.line);
    table.add({line.self == 0 ? "" : figures.amount(line.self, line.is_estimated),
               figures.amount(line.inclusive, line.is_estimated), figures.share(line.inclusive),
               line.line == 0 ? "?" : std::to_string(line.line), line.line < source.size() ? source[line.line] : ""});
    next = line.line + 1UL;
    if (line.line > 0)
      add_plain(std::min<std::size_t>(next + context, index + 1 < lines.size() ? lines[index + 1].line : SIZE_MAX));
  }
  table.print(screen.out << '\n', screen.width);
}

void print_source(const Result& result, std::size_t context, Log& log, Screen& screen) {
  const Profile& profile = *result.profile;
  const Figures figures(result);
  const auto& annotation = std::get<Annotation>(result.report);
  const std::span<const LineCost> lines = annotation.lines;
  screen.out << printable(figures.headline()) << '\n';
  for (std::size_t first = 0, end = 0; first < lines.size(); first = end) {
    while (end < lines.size() && lines[end].function == lines[first].function && lines[end].file == lines[first].file)
      ++end;
    if (first == 0 || lines[first - 1].function != lines[first].function) {
      const std::string name = fitted_name(readable_name(profile.symbols.view(lines[first].function)),
                                           screen.width == 0 ? SIZE_MAX : screen.width);
      screen.out << '\n' << coloured(name, screen.has_colours ? Colour::bold : Colour::none) << '\n';
    }
    const FileId file = lines[first].file;
    print_file(lines.subspan(first, end - first), profile.symbols.files[file], annotation.sources.at(file), context,
               figures, screen);
  }
  if (std::any_of(lines.begin(), lines.end(), [](const LineCost& line) { return line.is_estimated; }))
    screen.out << '\n' << kEstimateLegend << '\n';
  if (std::all_of(lines.begin(), lines.end(), [](const LineCost& line) { return line.line == 0; })) {
    log.warn("the profile has no lines here; compile with -g, and give perf script -F +srcline");
  }
}

int run_annotate(const Arguments& arguments) {
  if (arguments.inputs.size() < 2) throw Error("annotate takes a function, and the profiles to look for it in");
  const view::Lines view{.function = arguments.inputs.front(),
                         .limit = arguments.number("limit"),
                         .context = std::min<std::size_t>(arguments.number("context"), UINT32_MAX),
                         .source_maps = arguments.values("source-map"),
                         .source_folders = arguments.values("source-dir")};
  const Result result = ask(arguments, std::span(arguments.inputs).subspan(1), view);
  return print_result(result, arguments,
                      [&](Screen& screen) { print_source(result, view.context, arguments.log, screen); });
}

}  // namespace

Command annotate_command() {
  return {"annotate",
          "FUNCTION INPUT...",
          "Show a function's source lines with their cost",
          "  profkit annotate parse --hide libc.so callgrind.out.1234\n"
          "  profkit annotate main.work --source-map /build/app=. cpu.pb.gz\n",
          {Option::text("source-map", "OLD=NEW", "read source paths that begin with OLD from NEW"),
           Option::folder("source-dir", "also look for source files here"),
           Option::number("context", "the number of lines around those with cost", 2),
           Option::number("limit", "the number of functions, 0 for all", 5).with_letter('n'), style_option(),
           output_option()},
          run_annotate};
}

}  // namespace profkit
