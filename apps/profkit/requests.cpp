#include "apps/profkit/requests.h"

#include <fmt/format.h>
#include <unistd.h>

#include "formats/requests/rules_file.h"
#include "libanalysis/passes/catalog.h"
#include "libanalysis/support/printable.h"
#include "libanalysis/support/text.h"

namespace profkit {

std::vector<Option> common_options() {
  return {Option::text(
              "metric", "NAME",
              "the metric (default: as the format's own tools); for top and annotate also a list of sums and ratios"),
          format_option("from", "the inputs' format (default: by content)"),
          Option::flag("allow-partial", "use a file that is cut off or has bad lines, with a warning"),
          Option::flag("no-inline", "take no inlined frames or source lines from debug information"),
          Option::flag("no-symbolize", "read no binaries, and leave addresses without names"),
          Option::flag("scan-stacks", "where perf's stack copies cannot be unwound, guess the callers"),
          Option::folder("symfs", "look for the recorded binaries below this folder"),
          Option::number("jobs", "the number of threads (default: by the number of cores)").with_letter('j'),
          Option::flag("help", "show this text").with_letter('h')};
}

std::vector<Option> all_options(const Command& command) {
  std::vector<Option> all = command.options;
  const std::vector<Option> passes = options_of_passes();
  if (command.reads_profiles) all.insert(all.end(), passes.begin(), passes.end());
  for (const Option& option : common_options()) {
    if (command.reads_profiles || option.name == "help") all.push_back(option);
  }
  return all;
}

std::vector<Option> options_of_passes() {
  std::vector<Option> options;
  for (const PassOption& pass : pass_options()) {
    const std::vector<std::string_view> words =
        pass.choices != nullptr ? pass.choices() : std::vector<std::string_view>();
    options.push_back(pass.value_name.empty() ? Option::flag(pass.name, pass.help)
                                              : Option::text(pass.name, pass.value_name, pass.help, words));
  }
  options.push_back(Option::file(kRulesOption, "take these options from a file, one on each line"));
  return options;
}

Option output_option() {
  return Option::file("output", "write to this file instead of standard output").with_letter('o');
}

Option format_option(std::string_view name, std::string_view help) {
  std::vector<std::string_view> names;
  for (const Format& format : formats()) names.push_back(format.name);
  return Option::text(name, "FORMAT", help, names);
}

Option inverted_option() { return Option::flag("inverted", "in a flame graph, start from the leaves"); }

std::vector<Option> write_options() {
  std::vector<Option> options{
      output_option(), format_option("to", "the format to write (default: by the file's ending, else the input's)"),
      Option::flag("lines", "in folded stacks, give each frame its file and line"),
      Option::flag("no-lines", "leave them out, even if the input was folded stacks with lines"),
      Option::number("source", "in an HTML report, the source of so many functions with the most self cost")};
  for (const Option& option : source_options()) options.push_back(option);
  return options;
}

std::vector<Option> source_options() {
  return {Option::text("source-map", "OLD=NEW", "read source paths that begin with OLD from NEW"),
          Option::folder("source-dir", "also look for source files here")};
}

std::vector<Option> comparison_options() {
  return {Option::files("base", "the base of a comparison: one run, or repeated runs"),
          Option::files("new", "the same for the new build"),
          Option::flag("normalize", "scale all runs to the base's total"),
          Option::flag("exact-names", "match only equal objects, files and names"),
          Option::text("new-metric", "NAME", "the new side's metric, if it does not correspond by itself")};
}

unsigned threads_of(const Arguments& arguments) {
  constexpr std::size_t kMostThreads = 256;
  return static_cast<unsigned>(std::min(arguments.number("jobs"), kMostThreads));
}

Files files_of(const Arguments& arguments, std::span<const std::string> paths) {
  return {.paths = {paths.begin(), paths.end()},
          .format = arguments.value("from").value_or(""),
          .allows_partial = arguments.has("allow-partial"),
          .inlines = !arguments.has("no-inline"),
          .symfs = arguments.value("symfs").value_or(""),
          .symbolizes = !arguments.has("no-symbolize"),
          .scans_stacks = arguments.has("scan-stacks")};
}

SourcePlaces source_places_of(const Arguments& arguments) {
  return {.maps = arguments.values("source-map"), .folders = arguments.values("source-dir")};
}

view::Diff comparison_of(const Arguments& arguments, std::span<const std::string> base,
                         std::span<const std::string> next) {
  view::Diff view{.new_metric = arguments.value("new-metric").value_or(""),
                  .exact_names = arguments.has("exact-names"),
                  .normalize = arguments.has("normalize"),
                  .sources = source_places_of(arguments)};
  for (const std::string& path : base) view.base.push_back({files_of(arguments, {&path, 1})});
  for (const std::string& path : next) view.next.push_back({files_of(arguments, {&path, 1})});
  return view;
}

Request request_of(const Arguments& arguments, std::span<const std::string> paths, View view) {
  return {.source = {files_of(arguments, paths), arguments.passes},
          .metric = arguments.value("metric").value_or(""),
          .view = std::move(view),
          .threads = threads_of(arguments)};
}

Result ask(const Arguments& arguments, std::span<const std::string> paths, View view) {
  return Runner().run(request_of(arguments, paths, std::move(view)), arguments.log);
}

view::Write write_view_of(const Arguments& arguments) {
  view::Write view{.path = arguments.value("output").value_or("-"),
                   .format = arguments.value("to").value_or(""),
                   .inverted = arguments.has("inverted"),
                   .source_count = arguments.has("source") ? arguments.number("source") : 0,
                   .sources = source_places_of(arguments)};
  if (arguments.has("lines") || arguments.has("no-lines")) view.lines = arguments.has("lines");
  if (view.path == "-" && isatty(STDOUT_FILENO) != 0) view.path.reset();
  return view;
}

void show_written(const Written& written) {
  if (written.bytes.empty()) return;
  if (written.format->is_binary)
    throw Error(fmt::format("the {} format is binary; give -o FILE, or redirect the output", written.format->name));
  Output out = Output::open("-");
  for (std::string_view rest = written.bytes; !rest.empty();) {
    const bool is_indented = take_prefix(rest, "\t");
    out << (is_indented ? "\t" : "") << printable(take_until(rest, '\n')) << '\n';
  }
  out.commit();
}

int write_profile(const Arguments& arguments, const Files& files) {
  Request request = request_of(arguments, {}, write_view_of(arguments));
  request.source.input = files;
  show_written(std::get<Written>(Runner().run(request, arguments.log).report));
  return 0;
}

}  // namespace profkit
