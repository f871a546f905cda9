#include "formats/requests/files.h"

#include <fmt/format.h>

#include <filesystem>
#include "formats/store/database.h"
#include "formats/store/db.h"
#include "libanalysis/attribution/expand.h"
#include "libanalysis/diff/diff_profile.h"
#include "libanalysis/flow/scale.h"
#include "libanalysis/model/memory_metrics.h"
#include "libanalysis/model/merge_parts.h"
#include "libanalysis/model/metric_columns.h"
#include "libanalysis/model/sum.h"
#include "libanalysis/support/parallel.h"
#include "libanalysis/support/text.h"

#ifdef PROFKIT_ELFUTILS
#include "formats/native/address_frames.h"
#include "formats/native/binaries.h"
#endif

namespace profkit {
namespace {

Profile read_and_name(Input& input, const Format& format, const LoadOptions& options) {
#ifdef PROFKIT_ELFUTILS
  if (format.addresses && options.read.symbolizes) {
    ReadOptions with_binaries = options.read;
    Binaries binaries(with_binaries);
    with_binaries.binaries = &binaries;
    Profile profile = format.read(input, with_binaries);
    const std::vector<std::string> misfits = binaries.name_addresses(profile, *format.addresses);
    if (!misfits.empty())
      options.input.log->note(
          fmt::format("{}: no names or inlined frames from {}: the file there does not fit the recording", input.name(),
                      list_of_paths(misfits)));
    return profile;
  }
#endif
  return format.read(input, options.read);
}

/// Hidden files and folders are left out.
std::vector<std::string> sorted_files(const std::vector<std::string>& paths, const std::string& left_out) {
  namespace fs = std::filesystem;
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      files.push_back(path);
      continue;
    }
    for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error)) {
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (std::error_code ignored;
                 !entry->is_directory(ignored) && !(entry->path().filename() == base_name(left_out) &&
                                                    fs::equivalent(entry->path(), left_out, ignored))) {
        files.push_back(entry->path());
      }
    }
    if (error) throw Error(fmt::format("{}: cannot list it: {}", path, error.message()));
  }
  std::sort(files.begin(), files.end());
  return files;
}

/// With --separate-threads, valgrind leaves an empty file beside those of the threads: "out.12" and "out.12-01".
std::vector<std::string> without_empty_bases(std::vector<std::string> paths) {
  std::vector<std::string> sorted = paths;
  std::sort(sorted.begin(), sorted.end());
  std::erase_if(paths, [&](const std::string& path) {
    const auto part = std::lower_bound(sorted.begin(), sorted.end(), path + '-');
    std::error_code ignored;
    return part != sorted.end() && part->starts_with(path + '-') && std::filesystem::file_size(path, ignored) == 0;
  });
  return paths;
}

/// Also if it is compressed.
bool holds_database(const std::string& path) {
  if (std::error_code ignored; path == "-" || !std::filesystem::is_regular_file(path, ignored)) return false;
  try {
    constexpr std::size_t kHeaderSize = 100;
    return db::is_ours(Input::open(path).peek(kHeaderSize));
  } catch (const Error&) {
    return false;
  }
}

/// The sum, and the number of its parts.
std::pair<Profile, Cost> add_up(const std::vector<std::string>& paths, const LoadOptions& options, BatchSteps steps) {
  ProfileSum sum;
  Cost count = 0;

  steps.take = [&](const std::string& path, const Profile& part) {
    ++count;
    try {
      sum.add(part);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", path, error.what()));
    }
  };
  load_each(without_empty_bases(paths), options, steps);
  if (count == 0) throw Error("there is no profile to read");
  const std::vector<std::string> partial = sum.partial_metrics();
  Profile profile = std::move(sum).finish();
  if (profile.metrics.has(kSumOfPeaks)) {
    const std::string reason =
        fmt::format("separate runs have no common peak, so their {} is added up as {}", kPeakSpace.name, kSumOfPeaks);
    if (contains(options.metric, kPeakSpace.name)) throw Error(reason);
    options.input.log->note(reason);
  }
  for (const MetricColumn& column : parse_metric_columns(profile.metrics, options.metric)) {
    std::vector<Metric::Term> terms = column.metric.terms;
    if (column.divisor) terms.insert(terms.end(), column.divisor->terms.begin(), column.divisor->terms.end());
    const auto is_partial = [&](const Metric::Term& term) {
      return std::find(partial.begin(), partial.end(), profile.metrics.stored[term.column].name) != partial.end();
    };
    if (std::any_of(terms.begin(), terms.end(), is_partial))
      throw Error(fmt::format("not every input has the metric '{}', or not at the same rate", column.title));
  }
  if (!partial.empty()) options.input.log->note("not every input has these metrics: " + join(partial, ", "));
  return {std::move(profile), count};
}

/// A small graph can stand for stacks that would take hours to write, and fill the disk.
void require_few_enough_frames(const Stacks& stacks, const Format& format) {
  constexpr std::uint64_t kMostFrames = 4'000'000'000;
  if (stacks.table.size() * stacks.samples.size() <= kMostFrames) return;
  Column<std::uint32_t, StackId> depths(1);
  for (const StackRow& row : std::span(stacks.table.begin() + 1, stacks.table.end()))
    depths.push_back(depths[row.parent] + 1);
  std::uint64_t frames = 0;
  for (const Sample& sample : stacks.samples) frames += depths[sample.stack];
  if (frames > kMostFrames)
    throw Error(fmt::format(
        "as {} its stacks take more than the limit of 4 billion frames; use --threshold, or write .cg or .profdb",
        format.name));
}

void write(const Subject& subject, Output& output, const Format& format, const WriteOptions& options) {
  if (format.write == nullptr) throw Error(fmt::format("the {} format can only be read", format.name));
  if (format.spells_stacks) require_few_enough_frames(*subject.profile.stacks(), format);
  format.write(subject, output, options);
  output.commit();
}

}  // namespace

Profile load(Input input, const LoadOptions& options) {
  const JobScope scope({options.read.threads > 0 ? options.read.threads : current_job().threads, current_job().stop});
  const Format& format = options.format.empty() ? detect_format(input) : format_named(options.format);
  if (!options.read.name.empty() && format.name != "db")
    input.fail(0, fmt::format("it is no database, so it has no profile '{}'", options.read.name));
  if (format.read == nullptr) throw Error(fmt::format("the {} format can only be written", format.name));
  try {
    Profile profile = read_and_name(input, format, options);
    input.report_early_end();
    if (format.finish != nullptr) format.finish(profile, input);
    profile.metadata.format = format.name;
    if (profile.metadata.recorded_as.empty()) profile.metadata.recorded_as = format.name;
    if (input.is_partial()) profile.metadata.provenance.is_incomplete = true;
    validate(profile);

    return profile;
  } catch (const Error& error) {
    // The model's own errors, such as an overflow, do not know the file.
    if (std::string_view(error.what()).starts_with(input.name() + ':')) throw;
    input.fail(0, error.what());
  }
}

Profile load(const std::string& path, LoadOptions options) {
  const auto [file, name] = split_profile_name(path);
  if (!name.empty()) options.read.name = name;
  if (std::error_code ignored; std::filesystem::exists(std::filesystem::path(file) / "form.template", ignored)) {
    throw Error(
        fmt::format("{0}: it is an Instruments bundle; turn it into XML with `xctrace export --input {0} --xpath "
                    "'/trace-toc/*/data/table[@schema=\"time-profile\"]'`",
                    file));
  }
  return load(Input::open(file, options.input), options);
}

void load_each(const std::vector<std::string>& paths, const LoadOptions& options, const BatchSteps& steps) {
  struct Loaded {
    std::optional<Profile> profile;
    HeldLog log;
  };
  std::vector<std::unique_ptr<Loaded>> loaded(paths.size());
  Log& log = *options.input.log;
  const auto read = [&](std::size_t index) {
    Loaded& own = *(loaded[index] = std::make_unique<Loaded>());
    LoadOptions own_options = options;
    own_options.input.log = &own.log;
    own_options.read.threads =
        static_cast<unsigned>(std::max<std::size_t>(thread_count(options.read.threads) / paths.size(), 1));
    try {
      own.profile = load(paths[index], own_options);
    } catch (const Error& error) {
      if (!steps.skips_unreadable) throw;
      own.log.warn(fmt::format("{}; skipped", error.what()));
    }
    if (own.profile && steps.prepare) steps.prepare(*own.profile, own.log);
  };
  const auto take = [&](std::size_t index) {
    const std::unique_ptr<Loaded> own = std::move(loaded[index]);
    own->log.pass_on(log, paths[index] == "-" ? "" : paths[index] + ':');
    log.progress(fmt::format("reading {}", count_of(paths.size(), "file")), index + 1, paths.size());
    if (own->profile) steps.take(paths[index], std::move(*own->profile));
  };
  for_each_index(paths.size(), read, take, options.read.threads);
  log.end_progress();
}

Profile load(const std::vector<std::string>& paths, const LoadOptions& options) {
  if (paths.size() == 1) return load(paths.front(), options);
  return add_up(paths, options, {}).first;
}

Profile merge(const std::vector<std::string>& paths, const MergeOptions& merge_options, LoadOptions options) {
  options.read.detail.times = false;
  BatchSteps steps{.skips_unreadable = merge_options.skips_unreadable};
  if (!merge_options.keeps_threads) steps.prepare = [](Profile& profile, Log& /*log*/) { forget_threads(profile); };
  auto [sum, count] = add_up(sorted_files(paths, merge_options.output), options, steps);
  if (merge_options.average) {
    divide_costs(sum, count);
    sum.metrics.rename(kSumOfPeaks, kMeanOfPeaks);
  }
  sum.metadata.comments.push_back(fmt::format("Merged: the {} of {}", merge_options.average ? "mean" : "sum",
                                              count_of(static_cast<std::size_t>(count), "profile")));
  return std::move(sum);
}

Output open_output(const std::string& path, std::string_view default_ending, Log& log) {
  if (holds_database(path) && list_profiles(path).size() > 1)
    throw Error(fmt::format("{}: it holds several profiles, which would be lost; add to it with import", path));
  return Output::open(path, default_ending, log);
}

void save(const Profile& profile, Output output, const Format& format, const WriteOptions& options) {
  const bool expands = format.needs_stacks && profile.graph() != nullptr;
  const std::optional<Profile> stacks =
      expands ? std::optional(expanded(profile, options.metric, *options.log)) : std::nullopt;
  write({stacks ? *stacks : profile, profile.metrics.find(options.metric)}, output, format, options);
}

void save(const Comparison& comparison, Output output, const Format& format, const WriteOptions& options) {
  if (format.diff_form == DiffForm::none) throw Error(fmt::format("a difference cannot be written as {}", format.name));
  if (format.diff_form == DiffForm::signed_costs) {
    const Profile both = signed_profile(comparison);
    return write({both, both.metrics.find("")}, output, format, options);
  }
  const SideBySide sides = side_by_side(comparison, format.needs_stacks);
  Subject subject(sides);
  subject.comparison = &comparison;
  std::optional<SideBySide> with_stacks;
  if (format.diff_form == DiffForm::side_by_side_with_stacks && sides.profile.graph() != nullptr)
    subject.with_stacks = &with_stacks.emplace(side_by_side(comparison, true)).profile;
  if (sides.profile.metadata.provenance.has_estimated_paths) options.log->note("the call paths are estimated");
  write(subject, output, format, options);
}

Output open_output(const std::string& path, const Format& format, Log& log) {
  return open_output(path, format.usual_ending(), log);
}

void save(const Profile& profile, const std::string& path, const WriteOptions& options) {
  save(profile, path, default_format(profile, path), options);
}

const Format& default_format(const Profile& profile, std::string_view path) {
  if (const Format* format = format_for_path(path)) return *format;
  const Format& own = format_named(profile.metadata.format.empty() ? "pprof" : profile.metadata.format);
  if (profile.graph() != nullptr && own.name != "db") return format_named("callgrind");
  return own.write != nullptr ? own : format_named("pprof");
}

void save(const Profile& profile, const std::string& path, const Format& format, const WriteOptions& options) {
  save(profile, open_output(path, format, *options.log), format, options);
}

}  // namespace profkit
