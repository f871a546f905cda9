#include <fmt/core.h>

#include "apps/profkit/pipeline.h"
#include "apps/profkit/print/data.h"
#include "apps/profkit/print/diff_text.h"
#include "apps/profkit/screen.h"
#include "libanalysis/diff/diff_profile.h"
#include "libanalysis/diff/joint_passes.h"
#include "libanalysis/reports/tables.h"

namespace profkit {
namespace {

constexpr int kGateTripped = 1;
constexpr std::size_t kDefaultRows = 20;

enum class DiffStyle { text, json, csv, markdown };

DiffStyle diff_style_of(const Arguments& arguments) {
  const std::string path = arguments.has("format") ? "" : arguments.value("output").value_or("");
  if (path.ends_with(".json") && !path.ends_with(".speedscope.json")) return DiffStyle::json;
  if (path.ends_with(".csv")) return DiffStyle::csv;
  if (path.ends_with(".md")) return DiffStyle::markdown;
  return arguments.choice<DiffStyle>("format", {"text", "json", "csv", "markdown"});
}

std::vector<Gate> gates_of(const Arguments& arguments) {
  std::vector<Gate> gates;
  for (const auto& [option, value, origin] : arguments.options) {
    try {
      if (option == kGateOption) gates.emplace_back(value);
    } catch (const Error& error) {
      throw Error(fmt::format("{}{}--{}: {}", origin, origin.empty() ? "" : ": ", option, error.what()));
    }
  }
  return gates;
}

/// All runs after the passes, and how many of them are the base.
std::pair<std::vector<Profile>, std::size_t> load_runs(const Arguments& arguments, const DiffOptions& options) {
  std::vector<std::string> paths = arguments.values("base");
  std::vector<std::string> next = arguments.values("new");
  if (paths.empty() && next.empty() && arguments.inputs.size() == 2) {
    paths = {arguments.inputs.front()};
    next = {arguments.inputs.back()};
  } else if (paths.empty() || next.empty() || !arguments.inputs.empty()) {
    throw Error("diff takes two profiles, or --base FILE... and --new FILE...");
  }
  const std::size_t base_count = paths.size();
  paths.insert(paths.end(), next.begin(), next.end());
  std::vector<Profile> runs;
  const LoadOptions loading = load_options(arguments, kFunctionsOnly);
  load_each(paths, loading,
            {.take = [&](const std::string& /*path*/, Profile profile) { runs.push_back(std::move(profile)); }});
  std::vector<HeldLog> logs(runs.size());
  run_passes_jointly(runs, base_count, arguments.passes, options, logs, loading.read.threads);
  for (std::size_t run = 0; run < runs.size(); ++run) logs[run].pass_on(arguments.log, paths[run] + ':');
  return {std::move(runs), base_count};
}

void write_as_profile(const Comparison& comparison, const Format& format, const Arguments& arguments) {
  if (format.name == "pprof") return write_profile(signed_profile(comparison), arguments, {});
  if (format.name == "perf-script") throw Error("a difference cannot be written as perf-script");
  const Profile both = side_by_side_profile(comparison, format.needs_stacks);
  const bool needs_both = format.name == "html" && both.graph() != nullptr;
  const std::optional<Profile> stacks =
      needs_both ? std::optional(side_by_side_profile(comparison, true)) : std::nullopt;
  if (both.stacks() != nullptr && both.metadata.has_comment(kEstimatedPathsComment))
    arguments.log.note(kEstimatedPathsComment);
  write_profile(both, arguments, {.metric = "new", .base_metric = "base", .with_stacks = stacks ? &*stacks : nullptr});
}

int run(const Arguments& arguments) {
  const DiffStyle style = diff_style_of(arguments);
  const std::vector<Gate> gates = gates_of(arguments);
  const DiffOptions options{.metric = arguments.metric(),
                            .new_metric = arguments.value("new-metric").value_or(""),
                            .by = arguments.choice<GroupBy>("by", kGroupNames),
                            .exact_names = arguments.has("exact-names"),
                            .normalize = arguments.has("normalize")};
  DiffView view{.by = options.by, .limit = arguments.number("limit", kDefaultRows)};
  const Format* format = style == DiffStyle::text || arguments.has("to") ? output_format(arguments) : nullptr;
  const auto [runs, base_count] = load_runs(arguments, options);
  const std::span<const Profile> all = runs;
  const Comparison comparison(all.first(base_count), all.subspan(base_count), options);
  for (const Gate& gate : gates) view.verdicts.push_back(gate.check(comparison));
  if (view.limit == 0) view.limit = SIZE_MAX;

  const std::string path = arguments.value("output").value_or("-");
  if (format != nullptr) {
    write_as_profile(comparison, *format, arguments);
  } else {
    view.report = comparison.report();
    Screen screen(arguments);
    if (style == DiffStyle::json) print_json(diff_fields(view), screen.out);
    if (style == DiffStyle::csv) print_csv(diff_table(view), screen.out);
    if (style == DiffStyle::markdown) print_diff_markdown(view, screen.out);
    if (style == DiffStyle::text) print_diff_text(view, screen.out, screen.width, screen.has_colours);
    screen.finish();
  }
  const bool is_said = format == nullptr && style == DiffStyle::text && path == "-";
  int status = 0;
  for (const Gate::Verdict& verdict : view.verdicts) {
    if (!verdict.trips()) continue;
    status = kGateTripped;
    if (!is_said) arguments.log.warn(describe(verdict));
  }
  return status;
}

}  // namespace

Command diff_command() {
  return {"diff",
          "BASE NEW",
          "Say what got slower or faster, and why",
          "  profkit diff before.cg after.cg\n"
          "  profkit diff --base a1.perf a2.perf a3.perf --new b1.perf b2.perf b3.perf\n"
          "  profkit diff --preset system --fail-above 2% --format markdown main.cg branch.cg\n"
          "  profkit diff before.pb.gz after.pb.gz -o change.html\n",
          {{"base", "FILE...", "repeated runs of the base, in place of BASE", 0, true},
           {"new", "FILE...", "repeated runs of the new build, in place of NEW", 0, true},
           {kGateOption, "LIMIT", "exit with 1 on growth above [METRIC=]AMOUNT[@REGEX], such as 2%"},
           {"by", "WHAT", "function (default), object or file"},
           {"normalize", "", "scale all runs to the base's total"},
           {"exact-names", "", "match only equal objects, files and names"},
           {"new-metric", "NAME", "the new side's metric, if it does not correspond by itself"},
           {"limit", "N", "the number of rows, 0 for all (default: 20)", 'n'},
           {"format", "STYLE", "text (default), json, csv or markdown"},
           kOutputOption,
           {"to", "FORMAT", "write the difference as a profile, report or picture instead"},
           kInvertedOption},
          run};
}

}  // namespace profkit
