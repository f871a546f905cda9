#include "formats/requests/runner.h"

#include <fmt/format.h>

#include "formats/requests/disassembly.h"
#include "formats/requests/history.h"
#include "formats/requests/preparer.h"
#include "formats/requests/request_text.h"
#include "formats/requests/source_files.h"
#include "formats/store/query.h"
#include "formats/views/trend_page.h"
#include "libanalysis/passes/catalog.h"
#include "libanalysis/passes/selector.h"

namespace profkit {
namespace {

/// Null if only the input can tell.
const Format* named_format(const view::Write& wanted) {
  return wanted.format.empty() ? format_for_path(wanted.path.value_or("-")) : &format_named(wanted.format);
}

Needs needs_of(const view::Write& wanted) {
  const Format* const format = named_format(wanted);
  Needs needs{format != nullptr ? format->written_detail : Detail{}};
  needs.detail.positions |= wanted.lines.value_or(false);
  needs.detail.positions |= wanted.source_count > 0;
  needs.hidden_costs = wanted.source_count > 0 || (format != nullptr && format->name == "db");
  return needs;
}

Needs needs_of(const Query& query) {
  return {.detail = query.needed_detail(), .hidden_costs = query.needs_hidden_costs()};
}

std::vector<Gate> parse_gates(const std::vector<Setting>& settings) {
  std::vector<Gate> gates;
  for (const Setting& setting : settings) {
    try {
      gates.emplace_back(setting.value);
    } catch (const Error& error) {
      throw Error(
          fmt::format("{}{}--{}: {}", setting.origin, setting.origin.empty() ? "" : ": ", kGateOption, error.what()));
    }
  }
  return gates;
}

TreeOptions tree_options(const view::Tree& wanted, const Profile& profile, const Metric& metric) {
  const double whole = std::max(std::abs(static_cast<double>(profile.whole(metric))), 1.0);
  TreeOptions options{.metric = metric.name,
                      .inverted = wanted.inverted,
                      .least_share = wanted.least.of(whole) / whole,
                      .most_depth = static_cast<std::uint32_t>(std::min<std::size_t>(wanted.depth, UINT32_MAX)),
                      .most_nodes = wanted.limit};
  for (const std::string& pattern : wanted.zoom) {
    if (const std::optional<FunctionId> function = find_exactly(profile.symbols, pattern))
      options.zoom.push_back(*function);
  }
  return options;
}

/// The functions with the most self cost.
std::vector<FunctionId> dearest_functions(const Profile& profile, const Metric& metric, std::size_t count) {
  const GroupCosts costs = group_costs(profile, metric, make_groups(profile.symbols));
  const auto self = [&](FunctionId id) { return std::abs(costs[static_cast<Groups::Id>(id)].self); };
  std::vector<FunctionId> functions;
  for (const FunctionId id : profile.symbols.functions().ids()) {
    if (self(id) > 0) functions.push_back(id);
  }
  std::stable_sort(functions.begin(), functions.end(), [&](FunctionId a, FunctionId b) { return self(a) > self(b); });
  functions.resize(std::min(functions.size(), count));
  return functions;
}

/// The work on one request.
class Job {
 public:
  Job(const Request& request, Preparer& preparer, Log& log) : request_(request), preparer_(preparer), log_(log) {}

  Result run() && {
    std::visit([&](const auto& wanted) { show(wanted); }, request_.view);
    return std::move(result_);
  }

 private:
  const Profile& prepare(Needs needs = {}) {
    needs.pending_graph |= request_.keeps_pending_graph;
    Prepared prepared = preparer_.prepare(request_.source, request_.metric, needs, log_);
    result_.profile = std::move(prepared.profile);
    result_.pending = std::move(prepared.pending);
    result_.warnings = std::move(prepared.warnings);
    const Metrics& metrics = result_.profile->metrics;
    const bool takes_list =
        std::holds_alternative<view::Top>(request_.view) || std::holds_alternative<view::Lines>(request_.view);
    result_.metric = takes_list ? leading_metric(metrics, request_.metric) : metrics.find(request_.metric);
    result_.provenance = result_.profile->metadata.provenance;
    return *result_.profile;
  }

  /// The files that the profile is from. Those of a merge are too many to name.
  std::vector<std::string> origin() const {
    const Files* const files = std::get_if<Files>(&request_.source.input);
    const bool is_diff = std::holds_alternative<view::Diff>(request_.view);
    return files != nullptr && !files->merge && !is_diff ? files->paths : std::vector<std::string>();
  }

  template <typename Content>
  Written write(const Content& content, const Format& format, const view::Write& wanted, WriteOptions options) {
    options.metric = request_.metric;
    options.log = &log_;
    options.origin = request_.source.name.empty() ? origin() : std::vector{request_.source.name};
    options.inverted = wanted.inverted;
    options.lines = wanted.lines;
    Written written{&format};
    const std::string_view ending = wanted.compresses ? format.usual_ending() : "";
    save(content, wanted.path ? open_output(*wanted.path, format, log_) : Output::to_string(written.bytes, ending),
         format, options);
    return written;
  }

  Written write_profile(const Profile& profile, const view::Write& wanted) {
    const Format* const named = named_format(wanted);
    const Format& format = named != nullptr ? *named : default_format(profile, wanted.path.value_or("-"));
    if (wanted.source_count == 0) return write(profile, format, wanted, {});
    if (format.name != "html") throw Error("only the HTML report can hold source");
    const std::vector<FunctionId> functions = dearest_functions(profile, result_.metric, wanted.source_count);
    const Annotation source = annotate(profile, functions, {.context = kPageContext, .sources = wanted.sources});
    return write(profile, format, wanted, {.source = &source});
  }

  Annotation annotate(const Profile& profile, const std::vector<FunctionId>& functions,
                      const view::Lines& wanted) const {
    const std::vector<MetricColumn> columns = parse_metric_columns(profile.metrics, request_.metric);
    Annotation annotation{.lines = line_costs(profile, columns, functions), .columns = columns};
    annotation.sources = read_source_files(profile.symbols, annotation.lines, wanted);
    return annotation;
  }

  void show(const view::Itself& wanted) { prepare({.detail = wanted.detail, .hidden_costs = wanted.detail.positions}); }
  void show(const view::Info& /*wanted*/) {
    result_.report = overview(prepare({{.positions = false, .times = false}}));
  }
  void show(const view::Calls& /*wanted*/) { result_.report = calls_table(prepare(), request_.metric); }
  void show(const view::Samples& /*wanted*/) { result_.report = samples_table(prepare({Detail{}})); }
  void show(const view::Write& wanted) { result_.report = write_profile(prepare(needs_of(wanted)), wanted); }

  void show(const view::Top& wanted) {
    Detail detail = wanted.by == GroupBy::line ? kLinesOnly : kFunctionsOnly;
    detail.labels = wanted.by > GroupBy::line;
    const Profile& profile = prepare({.detail = detail, .bounds = wanted.has_bounds});
    const TopOptions options{request_.metric, wanted.by, wanted.sort, wanted.limit, wanted.has_margins, wanted.label};
    const PendingGraph* const pending = request_.source.passes.empty() ? nullptr : result_.pending.get();
    result_.report = wanted.has_bounds ? bounded_top(profile, pending, options) : top(profile, options);
  }

  void show(const view::Tree& wanted) {
    const Profile& profile = prepare();
    const TreeOptions options = tree_options(wanted, profile, result_.metric);
    result_.report = call_tree(*preparer_.with_stacks(result_.profile, result_.metric.name), options);
  }

  void show(const view::Arcs& /*wanted*/) {
    const Profile& profile = prepare();
    result_.report = FunctionGraph(profile, {result_.metric});
  }

  void show(const view::Times& wanted) {
    const Needs needs{.detail = {.positions = false}};
    const Profile& kept = prepare(needs);
    const Prepared recorded = preparer_.prepare({request_.source.input}, request_.metric, needs, log_);
    result_.report = timeline(*recorded.profile, kept, result_.metric, wanted.options);
  }

  void show(const view::Effect& /*wanted*/) {
    if (request_.source.passes.empty()) throw Error("there is no pass whose effect could be shown");
    const Profile& after = prepare();
    Source earlier = request_.source;
    earlier.passes.pop_back();
    const Prepared before = preparer_.prepare(earlier, request_.metric, {}, Log::silent());
    result_.report = effect_between(*before.profile, after, result_.metric);
  }

  void show(const view::Callers& wanted) {
    const Profile& profile = prepare({.hidden_costs = true});
    result_.report = neighbourhoods(profile, result_.metric, find_functions(profile, wanted.function));
  }

  void show(const view::Lines& wanted) {
    const Profile& profile = prepare({.detail = {.times = false, .labels = false}, .hidden_costs = true});
    std::vector<FunctionId> functions = find_functions(profile, wanted.function);
    const GroupCosts costs = group_costs(profile, result_.metric, make_groups(profile.symbols));
    const auto inclusive = [&](FunctionId id) { return costs[static_cast<Groups::Id>(id)].inclusive; };
    std::stable_sort(functions.begin(), functions.end(),
                     [&](FunctionId a, FunctionId b) { return inclusive(a) > inclusive(b); });
    if (wanted.limit > 0 && functions.size() > wanted.limit) {
      log_.note(fmt::format("{} functions match, and the dearest {} are shown; --limit 0 shows all", functions.size(),
                            wanted.limit));
      functions.resize(wanted.limit);
    }
    if (wanted.instructions) {
      const std::vector<MetricColumn> columns = parse_metric_columns(profile.metrics, request_.metric);
      result_.report = disassemble_functions(profile, columns, functions, wanted, log_);
    } else {
      result_.report = annotate(profile, functions, wanted);
    }
  }

  void show(const view::Explain& wanted) {
    Needs needs = wanted.also_write ? needs_of(*wanted.also_write) : Needs();
    needs.pending_graph = true;
    const Profile& profile = prepare(needs);
    if (wanted.also_write) write_profile(profile, *wanted.also_write);
    result_.report = result_.pending ? explain(profile, *result_.pending, result_.metric) : Explanation();
  }

  void show(const view::Sql& wanted) {
    const Query query(wanted.query);
    const std::vector<std::string> paths = origin();
    if (paths.size() != 1 || !is_database(paths.front())) {
      result_.report = query.run({{&prepare(needs_of(query)), default_profile_name(paths), paths}});
    } else if (parse_passes(request_.source.passes).empty()) {
      result_.report = query.run(paths.front());
    } else {
      result_.report = query_after_passes(query, paths.front());
    }
  }

  DataTable query_after_passes(const Query& query, const std::string& database) {
    std::vector<Prepared> profiles;
    std::vector<NamedProfile> named;
    Source source = request_.source;
    std::vector<std::string>& paths = std::get<Files>(source.input).paths;
    for (const std::string& name : profile_names(database)) {
      paths = {fmt::format("{}:{}", database, name)};
      profiles.push_back(preparer_.prepare(source, request_.metric, needs_of(query), log_));
      named.push_back({profiles.back().profile.get(), name, paths});
    }
    return query.run(named);
  }

  void show(const view::Diff& wanted) {
    if (wanted.base.empty() || wanted.next.empty()) throw Error("a comparison needs a run on each side");
    const std::vector<Gate> gates = parse_gates(wanted.gates);
    const Format* const format = wanted.write ? named_format(*wanted.write) : nullptr;
    if (wanted.write && format == nullptr) throw Error("name the format in which to write the difference");
    std::vector<Source> runs = wanted.base;
    runs.insert(runs.end(), wanted.next.begin(), wanted.next.end());
    const std::vector<Setting>& passes = request_.source.passes;
    for (Source& run : runs) run.passes.insert(run.passes.end(), passes.begin(), passes.end());
    const DiffOptions options{request_.metric, wanted.new_metric, wanted.by, wanted.exact_names, wanted.normalize};

    DiffResult diff{preparer_.compare(runs, wanted.base.size(), options, log_)};
    for (const Profile& run : diff.compared->runs) result_.provenance.add(run.metadata.provenance);
    result_.warnings = diff.compared->warnings;
    const Comparison& comparison = diff.compared->comparison;
    result_.metric = comparison.runs().front().metric;
    if (const auto* const lines = std::get_if<view::Lines>(&wanted.side_by_side))
      return show_lines(diff.compared, *lines);
    if (!std::holds_alternative<std::monostate>(wanted.side_by_side)) return show_sides(*diff.compared, wanted);
    diff.view = {.by = wanted.by, .limit = wanted.limit == 0 ? SIZE_MAX : wanted.limit};
    for (const Gate& gate : gates) diff.view.verdicts.push_back(gate.check(comparison));
    if (format != nullptr) {
      diff.written =
          write(comparison, *format, *wanted.write, {.sides = {name_of_runs(wanted.base), name_of_runs(wanted.next)}});
    } else {
      diff.view.report = diff.compared->report();
      add_source_text(diff.view.report.causes, diff.compared->runs.back(), wanted.sources);
    }
    result_.report = std::move(diff);
  }

  void show_lines(const std::shared_ptr<const ComparedRuns>& compared, const view::Lines& wanted) {
    if (wanted.instructions) throw Error("instructions cannot be compared; --asm takes one side");
    result_.profile = {compared, &compared->runs.back()};
    LineChanges changes = line_changes(compared->comparison, compared->report(), wanted.function, wanted.limit);
    add_source_text(changes, *result_.profile, wanted);
    result_.report = std::move(changes);
  }

  void show(const view::History& wanted) {
    const Trend& trend = result_.report.emplace<Trend>(trend_of(request_, wanted, log_));
    if (!wanted.page) return;
    Output out = open_output(*wanted.page);
    write_trend_page(trend, out);
    out.commit();
  }

  void show_sides(const ComparedRuns& compared, const view::Diff& wanted) {
    const auto* const tree = std::get_if<view::Tree>(&wanted.side_by_side);
    const std::shared_ptr<const SideBySide> sides = compared.sides(tree != nullptr);
    result_.profile = {sides, &sides->profile};
    if (tree == nullptr) {
      result_.report = FunctionGraph(sides->profile, {sides->base, sides->next});
      return;
    }
    TreeOptions options = tree_options(*tree, sides->profile, sides->next);
    options.base_metric = sides->base.name;
    result_.report = call_tree(sides->profile, options);
  }

  const Request& request_;
  Preparer& preparer_;
  Log& log_;
  Result result_;
};

}  // namespace

Runner::Runner(std::size_t cache_size) : preparer_(std::make_unique<Preparer>(cache_size)) {}

Runner::~Runner() = default;

Result Runner::run(const Request& request, Log& log, const std::stop_token& stop) {
  const JobScope scope({request.threads, stop});
  stop_if_cancelled();
  return Job(request, *preparer_, log).run();
}

}  // namespace profkit
