#include <fmt/format.h>
#include <unistd.h>
#include <cmath>

#include "apps/profkit/record/recorder.h"
#include "apps/profkit/requests.h"
#include "libanalysis/attribution/context_options.h"
#include "libanalysis/model/estimated_share.h"
#include "libanalysis/passes/catalog.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr std::string_view kRunNumber = "%n";

std::string path_of_run(std::string path, std::size_t number) {
  const std::size_t at = path.find(kRunNumber);
  return at == std::string::npos ? path : path.replace(at, kRunNumber.size(), std::to_string(number));
}

/// A run can take hours, so all that can be wrong beforehand is refused now.
void check_usage(const Arguments& arguments) {
  if (arguments.inputs.empty()) throw Error("name the program after --, as in `profkit record -o run.cg -- ./program`");
  const std::string path = path_of_run(arguments.value("output").value_or("-"), 1);
  if (path == "-") throw Error("record needs -o FILE, since standard output belongs to the program");
  if (arguments.number("runs") == 0) throw Error("--runs takes a number from 1");
  if (arguments.choice<Tool>("tool") == Tool::perf && (arguments.has("exact") || arguments.has("like")))
    throw Error("--exact and --like are for callgrind; perf records whole stacks anyway");
  parse_passes(arguments.passes);
  const Format* const format = arguments.has("to") ? &format_named(*arguments.value("to")) : format_for_path(path);
  if (format != nullptr && format->write == nullptr)
    throw Error(fmt::format("the {} format cannot be written", format->name));
  if (format == nullptr && path.ends_with(".data"))
    throw Error("profkit writes no perf.data; to record with perf, give --tool perf -o run.profdb");
  if (!std::filesystem::is_other(path)) open_output(path);
}

/// All the runs of one command.
class RecordingJob {
 public:
  explicit RecordingJob(const Arguments& arguments)
      : arguments_(arguments),
        recorder_(
            {arguments.choice<Tool>("tool"), arguments.inputs, arguments.foreign, arguments.has("follow-children")},
            arguments.log) {}

  void run() {
    std::optional<Recording> first;
    if (is_exact_wanted() && arguments_.passes.empty()) {
      context_options_ = ContextOptions::for_whole_contexts();  // which serve any later pass
    } else if (const std::optional<std::string> old = arguments_.value("like")) {
      plan_contexts({*old}, arguments_.log);
    } else if (arguments_.has("exact")) {
      first = recorder_.run();
      if (first->ending.is_success()) plan_contexts(first->paths, Log::silent());
      if (!context_options_.empty()) {
        arguments_.log.note("the first run leaves doubt, so the program runs again with calling contexts");
        first.reset();
      }
    }

    const std::string output = *arguments_.value("output");
    const std::size_t count = arguments_.number("runs");
    std::vector<std::string> paths;
    for (std::size_t number = 1; number <= count; ++number) {
      const Recording recording = first ? *std::exchange(first, std::nullopt) : recorder_.run(context_options_);
      paths.insert(paths.end(), recording.paths.begin(), recording.paths.end());
      const bool has_failed = !recording.ending.is_success();
      const bool is_apart = contains(output, kRunNumber);
      if (is_apart || has_failed || number == count)
        save(std::exchange(paths, {}), path_of_run(output, number), is_apart ? 1 : number);
      if (has_failed) {
        throw Error(fmt::format("{} {}; its profile is in {}", arguments_.inputs.front(),
                                recording.ending.description(), path_of_run(output, number)));
      }
    }
  }

 private:
  bool is_exact_wanted() const { return arguments_.has("exact") || arguments_.has("like"); }

  /// If that fails, the recording is put beside the output, so that the run need not be repeated.
  Result process(const Request& request, const std::vector<std::string>& paths, Log& log) const {
    try {
      return Runner().run(request, log);
    } catch (const Error& error) {
      const std::string output = path_of_run(*arguments_.value("output"), 1);
      std::vector<std::string> kept;
      for (const std::string& path : paths) {
        const std::string copy = fmt::format("{}.{}-{}", output, getpid(), kept.size() + 1);
        if (std::error_code failure; !std::filesystem::copy_file(path, copy, failure)) throw;
        kept.push_back(copy);
      }
      throw Error(fmt::format("{}; the recording is kept in {}", error.what(), join(kept, " and ")));
    }
  }

  void plan_contexts(const std::vector<std::string>& paths, Log& log) {
    const Request request = request_of(arguments_, paths, view::Explain{});
    const Result result = arguments_.has("like") ? Runner().run(request) : process(request, paths, Log::silent());
    const auto& explanation = std::get<Explanation>(result.report);
    const bool has_other_passes = result.profile->metadata.passes.size() > parse_passes(arguments_.passes).size();
    if (arguments_.has("like") && (!result.pending || explanation.was_estimated || has_other_passes))
      throw Error(paths.front() +
                  ": --like needs a callgrind profile that no pass has changed; without it, --exact makes one");
    for (const std::string& warning : result.warnings) log.warn(warning);
    context_options_ = explanation.options;
    if (!arguments_.has("like")) first_total_ = result.profile->total(result.metric);
  }

  void save(const std::vector<std::string>& paths, const std::string& output, std::size_t run_count) const {
    view::Write view = write_view_of(arguments_);
    view.path = output;
    Request request = request_of(arguments_, paths, view);
    request.source.name = base_name(arguments_.inputs.front());
    const Result result = process(request, paths, arguments_.log);
    if (run_count > 1)
      arguments_.log.note(fmt::format("{} is the sum of {} runs; %n in its name keeps them apart", output, run_count));
    if (arguments_.choice<Tool>("tool") == Tool::callgrind) report_doubt(result, run_count);
  }

  void report_doubt(const Result& result, std::size_t run_count) const {
    constexpr double kUsualDifference = 0.1;
    const Profile& profile = *result.profile;
    const double total = static_cast<double>(profile.total(result.metric)) / static_cast<double>(run_count);
    if (first_total_ && std::abs(total - static_cast<double>(*first_total_)) > kUsualDifference * total) {
      arguments_.log.warn(
          fmt::format("the first run cost {} {} and this one {}; a cache, or input from a pipe, can do that",
                      with_commas(*first_total_), result.metric.name, with_commas(std::llround(total))));
    }
    const auto [share, is_notable] = estimated_share(profile, result.metric);
    // The passes have said so if it is notable.
    if (!is_notable) {
      if (is_exact_wanted())
        arguments_.log.note(share.empty() ? "no doubt remains" : "hardly any doubt remains: " + share);
    } else if (!is_exact_wanted()) {
      arguments_.log.note("--exact removes the doubt, with a second run");
    }
  }

  const Arguments& arguments_;
  Recorder recorder_;
  std::vector<std::string> context_options_;
  std::optional<Cost> first_total_;
};

int run_record(const Arguments& arguments) {
  check_usage(arguments);
  RecordingJob(arguments).run();
  return 0;
}

}  // namespace

Command record_command() {
  std::vector<Option> options = write_options();
  options.front().help = "the profile to write; %n stands for the number of the run";
  options.insert(options.end(),
                 {Option::flag("exact", "run again with calling contexts, if the passes would have to estimate"),
                  Option::file("like", "as --exact, with this earlier recording in place of the first run"),
                  Option::choice("tool", "TOOL", kToolNames), Option::number("runs", "the number of runs", 1),
                  Option::flag("follow-children", "with callgrind, also record the programs that it starts")});
  return {.name = "record",
          .operands = "-o FILE [RECORDER_OPTION...] -- PROGRAM [ARGUMENT...]",
          .summary = "Run a program under callgrind or perf, and write its profile",
          .examples =
              "  profkit record --exact --preset system -o run.cg -- ./program input.txt\n"
              "  profkit record --cache-sim=yes -o run.cg -- ./program\n"
              "  profkit record --tool perf --runs 5 -o run%n.profdb -- ./program\n",
          .options = options,
          .run = run_record,
          .runs_program = true};
}

}  // namespace profkit
