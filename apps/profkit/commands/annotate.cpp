#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "apps/profkit/pipeline.h"
#include "apps/profkit/print/data.h"
#include "apps/profkit/print/figures.h"
#include "apps/profkit/print/text_table.h"
#include "apps/profkit/screen.h"
#include "libanalysis/passes/names.h"
#include "libanalysis/reports/tables.h"

namespace profkit {
namespace {

namespace fs = std::filesystem;

/// Tries the remapped path, the path itself, and ever shorter ends of it in each source folder.
std::optional<fs::path> find_source(std::string_view recorded, const Arguments& arguments) {
  std::vector<fs::path> candidates;
  for (const std::string& rule : arguments.values("source-map")) {
    std::string_view target = rule;
    if (!contains(rule, "=")) throw Error("--source-map takes OLD=NEW, not " + excerpt(rule));
    if (std::string_view rest = recorded; take_prefix(rest, take_until(target, '=')))
      candidates.emplace_back(std::string(target).append(rest));
  }
  candidates.emplace_back(recorded);
  for (const std::string& folder : arguments.values("source-dir")) {
    for (std::string_view rest = recorded; !rest.empty(); take_until(rest, '/')) {
      if (!rest.starts_with('/')) candidates.push_back(fs::path(folder) / rest);
    }
  }
  std::error_code ignored;
  const auto found = std::find_if(candidates.begin(), candidates.end(),
                                  [&](const fs::path& path) { return fs::is_regular_file(path, ignored); });
  return found == candidates.end() ? std::nullopt : std::optional(*found);
}

std::vector<std::string> read_source(const fs::path& path, std::size_t most_lines) {
  std::vector<std::string> lines(1);
  std::ifstream file(path);
  for (std::string line; lines.size() <= most_lines && std::getline(file, line);) {
    std::string& text = lines.emplace_back();
    for (const char c : trim_back(line)) text.append(c == '\t' ? 4 - text.size() % 4 : 1, c == '\t' ? ' ' : c);
  }
  return lines;
}

void print_file(std::span<const LineCost> lines, std::string_view recorded, const Figures& figures,
                const Arguments& arguments, Screen& screen) {
  const std::size_t context = std::min<std::size_t>(arguments.number("context", 2), UINT32_MAX);
  const std::optional<fs::path> path = find_source(recorded, arguments);
  const std::vector<std::string> source =
      path ? read_source(*path, lines.back().line + context) : std::vector<std::string>(1);
  const std::string_view remark =
      recorded.empty() ? ""
                       : (!path ? " (not found; see --source-dir and --source-map)"
                                : (source.size() <= lines.back().line ? " (shorter than when it was recorded)" : ""));
  using enum Align;
  TextTable table({right, right, right, right, left});
  table.add(
      {"self", "inclusive", "%", "line",
       (path ? path->string() : std::string(recorded.empty() ? "no source file is known" : recorded)).append(remark)});
  std::size_t next = 1;
  const auto add_plain = [&](std::size_t end) {
    for (; next < std::min(end, source.size()); ++next)
      table.add({"", "", "", std::to_string(next), source[next]}, screen.has_colours ? Colour::dim : Colour::none);
  };
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const LineCost& line = lines[index];
    if (line.line > next + context) {
      if (index > 0 && path) table.add({"", "", "", "...", ""});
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

void print_source(const Profile& profile, std::span<const LineCost> lines, const Figures& figures,
                  const Arguments& arguments, Screen& screen) {
  screen.out << printable(figures.headline()) << '\n';
  for (std::size_t first = 0, end = 0; first < lines.size(); first = end) {
    while (end < lines.size() && lines[end].function == lines[first].function && lines[end].file == lines[first].file)
      ++end;
    if (first == 0 || lines[first - 1].function != lines[first].function) {
      const std::string name = fitted_name(readable_name(profile.symbols.view(lines[first].function)),
                                           screen.width == 0 ? SIZE_MAX : screen.width);
      screen.out << '\n' << coloured(name, screen.has_colours ? Colour::bold : Colour::none) << '\n';
    }
    print_file(lines.subspan(first, end - first), profile.symbols.files[lines[first].file], figures, arguments, screen);
  }
  if (std::any_of(lines.begin(), lines.end(), [](const LineCost& line) { return line.is_estimated; }))
    screen.out << '\n' << kEstimateLegend << '\n';
  if (std::all_of(lines.begin(), lines.end(), [](const LineCost& line) { return line.line == 0; })) {
    arguments.log.warn("the profile has no lines here; compile with -g, and give perf script -F +srcline");
  }
}

int run(const Arguments& arguments) {
  if (arguments.inputs.size() < 2) throw Error("annotate takes a function, and the profiles to look for it in");
  const Style style = style_of(arguments);
  const std::size_t limit = arguments.number("limit", 5);
  const Profile profile =
      load_inputs(arguments.with_inputs(std::span(arguments.inputs).subspan(1)), {.times = false, .labels = false});
  const Metric& metric = profile.metrics.find(arguments.metric());
  std::vector<FunctionId> functions;
  for (const Neighbourhood& around : neighbourhoods(profile, metric, find_functions(profile, arguments.inputs.front())))
    functions.push_back(around.function);
  if (limit > 0 && functions.size() > limit) {
    arguments.log.note(
        fmt::format("{} functions match, and the dearest {} are shown; --limit 0 shows all", functions.size(), limit));
    functions.resize(limit);
  }
  const std::vector<LineCost> lines = line_costs(profile, metric, functions);
  Screen screen(arguments);
  if (style == Style::text) print_source(profile, lines, {metric, profile.whole(metric)}, arguments, screen);
  if (style == Style::json) print_json_array(lines_table(profile, lines), screen.out);
  if (style == Style::csv) print_csv(lines_table(profile, lines), screen.out);
  return screen.finish();
}

}  // namespace

Command annotate_command() {
  return {"annotate",
          "FUNCTION INPUT...",
          "Show a function's source lines with their cost",
          "  profkit annotate parse --hide libc.so callgrind.out.1234\n"
          "  profkit annotate main.work --source-map /build/app=. cpu.pb.gz\n",
          {{"source-map", "OLD=NEW", "read source paths that begin with OLD from NEW"},
           {"source-dir", "FOLDER", "also look for source files here"},
           {"context", "N", "the number of lines around those with cost (default: 2)"},
           {"limit", "N", "the number of functions, 0 for all (default: 5)", 'n'},
           kStyleOption,
           kOutputOption},
          run};
}

}  // namespace profkit
