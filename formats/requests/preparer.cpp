#include "formats/requests/preparer.h"

#include <sys/stat.h>

#include <atomic>

#include "formats/store/database.h"
#include "libanalysis/attribution/expand.h"
#include "libanalysis/diff/inlined_frames.h"
#include "libanalysis/diff/joint_passes.h"
#include "libanalysis/passes/catalog.h"
#include "libanalysis/support/parallel.h"

namespace profkit {
namespace {

Profile read_files(const Files& files, const Source& source, const std::string& metric, Detail detail, Log& log) {
  if (files.paths.empty() && !files.merge) throw Error("no input given; name a profile, or - for standard input");
  LoadOptions options = files.load_options(log);
  options.read.detail = detail;
  options.metric = metric;
  if (!files.merge) return load(files.paths, options);
  MergeOptions merging = *files.merge;
  merging.keeps_threads |= needed_detail(parse_passes(source.passes)).labels;
  return merge(files.paths, merging, options);
}

std::string prefix_for(const Source& run) {
  if (!run.name.empty()) return run.name + ':';
  const Files* const files = std::get_if<Files>(&run.input);
  return files == nullptr || files->paths.size() != 1 || files->paths.front() == "-" ? "" : files->paths.front() + ':';
}

}  // namespace

LoadOptions Files::load_options(Log& log) const {
  return {.format = format,
          .input = {allows_partial, &log},
          .read = {.inlines = inlines, .symfs = symfs, .symbolizes = symbolizes, .scans_stacks = scans_stacks}};
}

Preparer::Snapshot::Snapshot(Source wanted) : source(std::move(wanted)) {
  const Files* const files = std::get_if<Files>(&source.input);
  if (files == nullptr) return;
  for (const std::string& path : files->paths) {
    struct stat status {};
    if (path != "-" && stat(split_profile_name(path).first.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
      stamps.insert(stamps.end(), {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
                                   status.st_ctim.tv_nsec});
    } else {
      // A pipe or a folder can differ each time.
      static std::atomic<std::int64_t> occasions = 0;
      stamps.push_back(++occasions);
    }
  }
}

std::shared_ptr<const Profile> Preparer::shared_input(const Source& source, const std::string& metric, Detail detail,
                                                      Log& log) {
  const Files* const files = std::get_if<Files>(&source.input);
  if (files == nullptr) return std::get<std::shared_ptr<const HeldProfile>>(source.input)->get(detail);
  const auto read = [&] { return std::make_shared<const Profile>(read_files(*files, source, metric, detail, log)); };
  if (!loaded_.is_on() || files->merge) return read();
  // Only a sum depends on the metric, which all its parts must have.
  return loaded_.get({Snapshot({*files}), files->paths.size() > 1 ? metric : "", detail}, read);
}

Profile Preparer::own_copy(const Source& source, const std::string& metric, Detail detail, Log& log) {
  const Files* const files = std::get_if<Files>(&source.input);
  if (files != nullptr && !loaded_.is_on()) return read_files(*files, source, metric, detail, log);
  return *shared_input(source, metric, detail, log);
}

Prepared Preparer::prepare(const Source& source, const std::string& metric, Needs needs, Log& log) {
  const std::vector<Pass> passes = parse_passes(source.passes);
  needs.detail = needs.detail | needed_detail(passes);
  if (passes.empty() && !needs.pending_graph) {
    Prepared input{shared_input(source, metric, needs.detail, log)};
    if (needs.bounds) require_boundable(*input.profile, passes);
    return input;
  }
  const auto run = [&] {
    Profile profile = own_copy(source, metric, needs.detail, log);
    if (needs.bounds) require_boundable(profile, passes);
    WarningRecorder recorder(log);
    PassResult result =
        run_passes(profile, passes, {metric, &recorder, needs.pending_graph || needs.bounds, needs.hidden_costs});
    return Prepared{std::make_shared<const Profile>(std::move(profile)),
                    result.pending ? std::make_shared<const PendingGraph>(*std::move(result.pending)) : nullptr,
                    recorder.warnings};
  };
  if (!prepared_.is_on()) return run();
  const auto* const held = std::get_if<std::shared_ptr<const HeldProfile>>(&source.input);
  if (held != nullptr) needs.detail = (*held)->detail_for(needs.detail);
  const bool is_sum = held == nullptr && std::get<Files>(source.input).paths.size() > 1;
  const auto depends_on_metric = [](const Pass& pass) { return pass.depends_on_metric; };
  const bool differs_by_metric = is_sum || std::any_of(passes.begin(), passes.end(), depends_on_metric);
  return prepared_.get({Snapshot(source), differs_by_metric ? metric : "", needs}, run);
}

std::shared_ptr<const ComparedRuns> Preparer::compare(const std::vector<Source>& runs, std::size_t base_count,
                                                      const DiffOptions& options, Log& log) {
  const auto run = [&] {
    std::vector<std::vector<Pass>> passes;
    passes.reserve(runs.size());
    for (const Source& source : runs) passes.push_back(parse_passes(source.passes));
    std::vector<Profile> profiles(runs.size());
    std::vector<HeldLog> logs(runs.size());
    const JobControl share{std::max(thread_count() / static_cast<unsigned>(runs.size()), 1U), current_job().stop};
    const auto read = [&](std::size_t index) {
      const JobScope scope(share);
      const Detail needed = needed_detail(passes[index]);
      const Detail with_lines = needed | kLinesOnly;
      const auto* const held = std::get_if<std::shared_ptr<const HeldProfile>>(&runs[index].input);
      const bool has_lines = held == nullptr || (*held)->still_has(with_lines);
      if (!has_lines)
        logs[index].note("its file or binaries have changed since it was loaded, so no lines are compared");
      profiles[index] = own_copy(runs[index], "", has_lines ? with_lines : needed, logs[index]);
    };
    WarningRecorder recorder(log);
    const auto pass_on = [&](std::size_t index) { logs[index].pass_on(recorder, prefix_for(runs[index])); };
    for_each_index(runs.size(), read, pass_on);
    even_out_inlined_frames(profiles, logs);
    run_passes_jointly(profiles, base_count, passes, options, logs);
    for (std::size_t index = 0; index < runs.size(); ++index) pass_on(index);
    const auto compared = std::make_shared<ComparedRuns>(std::move(profiles), base_count, options, compared_.is_on());
    compared->warnings = recorder.warnings;
    return std::shared_ptr<const ComparedRuns>(compared);
  };
  if (!compared_.is_on()) return run();
  return compared_.get({std::vector<Snapshot>(runs.begin(), runs.end()), base_count, options}, run);
}

std::shared_ptr<const Profile> Preparer::with_stacks(const std::shared_ptr<const Profile>& profile,
                                                     const std::string& metric) {
  if (profile->stacks() != nullptr) return profile;
  return expanded_.get({profile, metric}, [&] { return std::make_shared<const Profile>(expanded(*profile, metric)); });
}

}  // namespace profkit
