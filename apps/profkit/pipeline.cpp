#include "apps/profkit/pipeline.h"

#include <fmt/core.h>
#include <unistd.h>

namespace profkit {
namespace {

constexpr Option kCommonOptions[] = {
    {"metric", "NAME", "the metric to use (default: the file's own, else the first)"},
    {"from", "FORMAT", "the inputs' format (default: by content)"},
    {"allow-partial", "", "use a file that is cut off, with a warning"},
    {"jobs", "N", "the number of threads (default: by the number of cores)", 'j'},
    {"help", "", "show this text", 'h'},
};

}  // namespace

std::span<const Option> common_options() { return kCommonOptions; }

Profile read_inputs(const Arguments& arguments, Detail detail) {
  constexpr std::size_t kMostThreads = 256;
  if (arguments.inputs.empty()) throw Error("no input given; name a profile, or - for standard input");

  const auto threads = static_cast<unsigned>(std::min(arguments.number("jobs", 0), kMostThreads));
  Profile profile = load(arguments.inputs, {.format = arguments.value("from").value_or(""),
                                            .input = {arguments.has("allow-partial"), &arguments.log},
                                            .read = {detail | needed_detail(arguments.passes), threads}});
  profile.metrics.find(arguments.metric());  // a misspelt name is an error even where the command does not need it
  return profile;
}

Profile load_inputs(const Arguments& arguments, Detail detail, const GraphObserver& observer) {
  Profile profile = read_inputs(arguments, detail);
  run_passes(profile, arguments.passes, {arguments.metric(), &arguments.log, observer});
  return profile;
}

Profile write_inputs(const Arguments& arguments, const GraphObserver& observer) {
  const std::string path = arguments.value("output").value_or("-");
  const Format* format = arguments.has("to") ? &format_named(*arguments.value("to")) : format_for_path(path);
  Profile profile = load_inputs(arguments, format != nullptr ? format->written_detail : Detail{}, observer);
  if (format == nullptr) format = &format_named(profile.graph() != nullptr ? "callgrind" : profile.metadata.format);
  if (format->is_binary && path == "-" && isatty(STDOUT_FILENO) != 0) {
    throw Error(fmt::format("the {} format is binary; give -o FILE, or redirect the output", format->name));
  }
  save(profile, path, *format, {arguments.metric(), &arguments.log});
  return profile;
}

}  // namespace profkit
