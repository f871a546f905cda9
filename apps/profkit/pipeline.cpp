#include "apps/profkit/pipeline.h"

#include <fmt/core.h>
#include <unistd.h>
#include "libanalysis/support/printable.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr Option kCommonOptions[] = {
    {"metric", "NAME", "the metric to use (default: the one that the format's own tools show)"},
    {"from", "FORMAT", "the inputs' format (default: by content)"},
    {"allow-partial", "", "use a file that is cut off or has bad lines, with a warning"},
    {"no-inline", "", "for perf.data: skip inlined frames and source lines"},
    {"symfs", "FOLDER", "for perf.data: look for binaries below this folder"},
    {"jobs", "N", "the number of threads (default: by the number of cores)", 'j'},
    {"help", "", "show this text", 'h'},
};

}  // namespace

std::span<const Option> common_options() { return kCommonOptions; }

LoadOptions load_options(const Arguments& arguments, Detail detail) {
  constexpr std::size_t kMostThreads = 256;
  const auto threads = static_cast<unsigned>(std::min(arguments.number("jobs", 0), kMostThreads));
  return {.format = arguments.value("from").value_or(""),
          .input = {arguments.has("allow-partial"), &arguments.log},
          .read = {detail | needed_detail(arguments.passes), threads, "", !arguments.has("no-inline"),
                   arguments.value("symfs").value_or("")},
          .metric = arguments.metric()};
}

Profile read_inputs(const Arguments& arguments, Detail detail) {
  if (arguments.inputs.empty()) throw Error("no input given; name a profile, or - for standard input");
  Profile profile = load(arguments.inputs, load_options(arguments, detail));
  profile.metrics.find(arguments.metric());  // a misspelt name is an error even where the command does not need it
  return profile;
}

Profile load_inputs(const Arguments& arguments, Detail detail, const GraphObserver& observer) {
  Profile profile = read_inputs(arguments, detail);
  run_passes(profile, arguments.passes, {arguments.metric(), &arguments.log, observer});
  return profile;
}

const Format* output_format(const Arguments& arguments) {
  const std::optional<std::string> name = arguments.value("to");
  return name ? &format_named(*name) : format_for_path(arguments.value("output").value_or("-"));
}

Detail output_detail(const Arguments& arguments) {
  const Format* format = output_format(arguments);
  Detail detail = format != nullptr ? format->written_detail : Detail{};
  detail.positions |= arguments.has("lines");
  return detail;
}

void write_profile(const Profile& profile, const Arguments& arguments, WriteOptions options) {
  const std::string path = arguments.value("output").value_or("-");
  const Format* format = output_format(arguments);
  if (format == nullptr) format = &default_format(profile, path);
  if (format->is_binary && path == "-" && isatty(STDOUT_FILENO) != 0) {
    throw Error(fmt::format("the {} format is binary; give -o FILE, or redirect the output", format->name));
  }
  options.log = &arguments.log;
  options.inverted = arguments.has("inverted");
  if (arguments.has("lines") || arguments.has("no-lines")) options.lines = arguments.has("lines");
  if (path != "-" || isatty(STDOUT_FILENO) == 0) return save(profile, path, *format, options);
  std::string text;
  save(profile, Output::to_string(text), *format, options);
  Output out = Output::open(path);
  for (std::string_view rest = text; !rest.empty();) {
    const bool is_indented = take_prefix(rest, "\t");
    out << (is_indented ? "\t" : "") << printable(take_until(rest, '\n')) << '\n';
  }
  out.commit();
}

Profile write_inputs(const Arguments& arguments, const GraphObserver& observer) {
  Profile profile = load_inputs(arguments, output_detail(arguments), observer);
  write_profile(profile, arguments, {.metric = arguments.metric(), .origin = arguments.inputs});
  return profile;
}

}  // namespace profkit
