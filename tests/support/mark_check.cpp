#include "tests/support/mark_check.h"

#include <fmt/format.h>

#include <map>
#include <random>

#include "libanalysis/model/estimated_share.h"
#include "tests/support/profiles.h"
#include "tests/support/random_run.h"

namespace profkit {
namespace {

enum class Recorder { levels, contexts, one_level, xdebug, lost_self_costs, lost_arcs, stacks };
constexpr std::string_view kRecorderNames[] = {
    "levels", "contexts", "--separate-recs=1", "Xdebug", "lost self costs", "lost arcs", "stacks"};

/// The graph as another producer's file, which has no marks of ours.
Profile read_as(std::string_view creator, const Profile& profile) {
  std::string text = written(profile, "callgrind");
  constexpr std::string_view kOurs = "creator: profkit";
  return parse_bytes(text.replace(text.find(kOurs), kOurs.size(), fmt::format("creator: {}", creator)));
}

Profile record(const RandomRun& run, Recorder recorder, std::mt19937& random) {
  if (recorder == Recorder::stacks) return run.stacks;
  if (recorder == Recorder::contexts) return run.contexts;
  Profile profile = run.graph;
  Graph& graph = *profile.graph();
  const auto is_lost = [&](std::size_t /*row*/) { return random() % 6 == 0; };
  if (recorder == Recorder::lost_self_costs) graph.self.erase_if(is_lost);
  if (recorder == Recorder::lost_arcs) graph.arcs.erase_if(is_lost);
  if (recorder == Recorder::lost_self_costs || recorder == Recorder::lost_arcs) return profile;
  if (recorder != Recorder::levels) {
    for (Node& node : graph.nodes) node.level = Node::kOutermost;
    replace_nodes(graph, graph.nodes);
  }
  return read_as(recorder == Recorder::xdebug ? "xdebug 3.2.0" : "callgrind-3.19.0", profile);
}

struct Figure {
  Cost cost = 0;
  bool is_estimated = false;
  Range range{0, Range::kUnbounded};  ///< By which text decides whether to mark it.
};
using Figures = std::map<std::string, Figure>;

class Chain {
 public:
  Chain(unsigned seed, MarkTally& tally)
      : random_(seed), tally_(tally), run_(seed, 4 + seed % 13, 2, seed % 3 == 0), truth_(run_.stacks) {}

  std::string check() && {
    const auto recorder = static_cast<Recorder>(random_() % std::size(kRecorderNames));
    has_truth_ = recorder != Recorder::lost_self_costs && recorder != Recorder::lost_arcs;
    story_ = kRecorderNames[row_of(recorder)];
    profile_ = record(run_, recorder, random_);
    for (auto steps = random_() % 5; steps > 0; --steps) {
      add_pass();
      if (random_() % 3 == 0) go_through_file();
    }
    check_bounds();
    run_waiting_passes();
    compare(figures_of(profile_), figures_of(truth_));
    return faults_.empty() ? "" : story_ + '\n' + faults_;
  }

 private:
  void expect(bool holds, std::string_view fault) {
    if (!holds) faults_ += fmt::format("  {}\n", fault);
  }

  void add_pass() {
    constexpr const char* kOptions[] = {
        "--hide lib{1}.so",    "--hide-function f{0}$", "--hide-file s{1}.c",   "--show-only lib0.so,lib{1}.so",
        "--focus f{0}$",       "--focus f[{0}{1}]$",    "--ignore f{0}$",       "--prune f{0}$",
        "--prune f[{0}{1}]$",  "--root-at f{0}$",       "--root-at f[{0}{1}]$", "--rename f{0}$=>f{1}",
        "--rename f[0-9]+=>g", "--collapse lib{1}.so",  "--fold-recursion"};
    const char* const option = kOptions[random_() % std::size(kOptions)];
    const auto function = random_() % 7;
    const std::string pass = fmt::format(fmt::runtime(option), function, 1 + random_() % 2);
    // On a graph a function's calls of itself go only after all other passes, which shows in lines and arcs.
    has_deferred_joins_ |= has_waiting_joins_;
    has_waiting_joins_ |= pass.starts_with("--collapse") || pass == "--fold-recursion";
    waiting_ += ' ' + pass;
    story_ += ' ' + pass;
  }

  void run_waiting_passes() {
    const std::vector<Cost> before = profile_.totals();
    profile_ = after(std::move(profile_), waiting_);
    truth_ = after(std::move(truth_), waiting_);
    if (!contains(waiting_, "--focus") && !contains(waiting_, "--ignore") && !contains(waiting_, "--root-at"))
      expect(profile_.totals() == before, "the total changed");
    waiting_.clear();
    has_waiting_joins_ = false;
  }

  void go_through_file() {
    constexpr std::string_view kFormats[] = {"callgrind", "callgrind",   "callgrind", "db",     "db",
                                             "pprof",     "perf-script", "firefox",   "folded", "emacs"};
    run_waiting_passes();
    const std::string_view format = kFormats[random_() % std::size(kFormats)];
    const Cost total = profile_.totals().front();
    if (total == 0) return;
    story_ += fmt::format(" | {} |", format);
    const bool was_graph = profile_.graph() != nullptr;
    profile_ = round_trip(profile_, format);
    expect(profile_.totals().front() == total, "the file has another total");
    has_lines_ &= format == "callgrind" || format == "db" || (!was_graph && format == "pprof");
    has_second_metric_ &= format != "firefox" && format != "folded" && format != "emacs";
    // These have only names, and so must the truth.
    if (format == "folded" || format == "emacs") truth_ = with_names_only(truth_);
  }

  static Profile with_names_only(Profile profile) {
    const auto plan = [](const PassInput& input) {
      Relabel relabel;
      for (const FunctionId id : input.present.ids())
        relabel.replacement.push_back(input.symbols.intern_function("", "", input.symbols.name(id)));
      return relabel;
    };
    run_passes(profile, {{"", plan}});
    return profile;
  }

  void check_bounds() {
    const bool has_marks =
        profile_.graph() != nullptr && (has_estimates(*profile_.graph()) || has_divided_rows(*profile_.graph()));
    if (!has_truth_ || has_marks || profile_.metadata.provenance.has_estimated_paths) return;
    const TopOptions options{.by = static_cast<GroupBy>(random_() % 3)};
    const Profile truth = after(truth_, waiting_);
    std::map<std::string, Cost> true_costs;
    for (const TopRow& row : top(truth, options).rows) true_costs[name_of(row)] = row.self;
    Profile bounded = profile_;
    for (const TopRow& row : top_with_bounds(bounded, passes_of(waiting_), options).rows) {
      const Cost cost = true_costs[name_of(row)];
      const auto [low, high] = row.self_bounds.value_or(Range{1, 0});
      expect(low <= cost && cost <= high, fmt::format("{} is {}, outside {}..{}", name_of(row), cost, low, high));
      expect(low <= row.self && row.self <= high, name_of(row) + " is outside its bounds");
      expect(row.is_inclusive_estimated || high <= row.inclusive,
             name_of(row) + " is bounded above its inclusive cost");
    }
  }

  static std::string name_of(const TopRow& row) { return fmt::format("{}:{}:{}", row.object, row.file, row.name); }

  Figures figures_of(const Profile& profile) {
    Figures figures;
    for (std::size_t column = 0; column < (has_second_metric_ ? 2 : 1); ++column) {
      const Metric& metric =
          has_second_metric_ ? profile.metrics.find(fmt::format("m{}", column)) : profile.metrics.stored.front();
      const std::string prefix = fmt::format("m{} ", column);
      figures[prefix + "total"] = {profile.total(metric), profile.metadata.provenance.has_estimated_total};
      for (const GroupBy by : {GroupBy::function, GroupBy::object, GroupBy::file})
        add_groups(profile, metric, by, prefix, figures);
      if (has_lines_ && !has_deferred_joins_) add_lines(profile, metric, prefix, figures);
      add_paths(profile, metric, prefix, figures);
    }
    return figures;
  }

  /// In a graph the placeholder also calls the visible roots, so what lies below it has no truth to compare with.
  static bool holds_placeholder(const Profile& profile, const Groups& groups, Groups::Id group) {
    bool holds = false;
    for (const FunctionId id : groups.of.ids())
      holds |= groups.of[id] == group && profile.symbols.name(id) == kNoVisibleCallerName;
    return holds;
  }

  static bool has_true_levels(const Profile& profile, FunctionId function) {
    const auto is_in_doubt = [&](const Node& node) {
      return node.function == function && node.level != Node::kOutermost;
    };
    return std::none_of(profile.graph()->nodes.begin(), profile.graph()->nodes.end(), is_in_doubt);
  }

  static std::string name_of(const Profile& profile, GroupBy by, Groups::Id group) {
    if (by == GroupBy::object) return fmt::format("object {}", profile.symbols.objects[static_cast<ObjectId>(group)]);
    if (by == GroupBy::file) return fmt::format("file {}", profile.symbols.files[static_cast<FileId>(group)]);
    const FunctionView function = profile.symbols.view(static_cast<FunctionId>(group));
    return fmt::format("{}:{}:{}", function.object, function.file, function.name);
  }

  void add_groups(const Profile& profile, const Metric& metric, GroupBy by, const std::string& prefix,
                  Figures& figures) {
    const Groups groups = make_groups(profile.symbols, by);
    const GroupCosts costs = group_costs(profile, metric, groups);
    const Column<FunctionRanges, FunctionId> ranges = ranges_in(profile, metric);
    Cost sum = 0;
    for (const Groups::Id id : costs.ids()) {
      const GroupCost& cost = costs[id];
      if (!cost.is_present) continue;
      const std::string name = prefix + name_of(profile, by, id);
      sum += cost.self;
      expect(0 <= cost.self && cost.self <= cost.inclusive && cost.inclusive <= profile.total(metric),
             fmt::format("{} has self {} and inclusive {}", name, cost.self, cost.inclusive));
      figures[name + " self"] = {cost.self, cost.is_self_estimated};
      if (&profile == &truth_ || !holds_placeholder(profile, groups, id))
        figures[name + " inclusive"] = {cost.inclusive, cost.is_inclusive_estimated};
      if (by != GroupBy::function || ranges.empty()) continue;
      figures[name + " self"].range = ranges[static_cast<FunctionId>(id)].self;
      if (figures.contains(name + " inclusive") && has_true_levels(profile, static_cast<FunctionId>(id)))
        figures[name + " inclusive"].range = ranges[static_cast<FunctionId>(id)].outermost;
    }
    expect(sum == profile.total(metric), "the self costs do not add up");
    for (const GroupArc& arc : group_arcs(profile, metric, groups, costs)) {
      if ((&profile != &truth_ && holds_placeholder(profile, groups, arc.caller)) ||
          (has_deferred_joins_ && arc.caller == arc.callee))
        continue;
      const std::string name = prefix + name_of(profile, by, arc.caller) + " -> " + name_of(profile, by, arc.callee);
      figures[name + " summed"] = {arc.cost, arc.is_estimated};
      figures[name + " once"] = {arc.inclusive, arc.is_inclusive_estimated};
    }
  }

  static void add_lines(const Profile& profile, const Metric& metric, const std::string& prefix, Figures& figures) {
    std::vector<FunctionId> functions;
    for (const FunctionId id : profile.symbols.functions().ids()) {
      if (profile.symbols.name(id).starts_with('f')) functions.push_back(id);
    }
    for (const LineCost& line : line_costs(profile, metric, functions)) {
      const std::string name =
          fmt::format("{}{} line {}", prefix,
                      name_of(profile, GroupBy::function, static_cast<Groups::Id>(line.function)), line.line);
      figures[name + " self"] = {line.self, line.is_estimated};
      figures[name + " inclusive"] = {line.inclusive, line.is_estimated};
    }
  }

  void add_paths(const Profile& profile, const Metric& metric, const std::string& prefix, Figures& figures) const {
    if (has_deferred_joins_) return;
    const CallTree tree = call_tree(profile, {.metric = metric.name, .least_share = 0});
    std::vector<std::string> paths{prefix + "path"};
    for (const TreeNode& node : tree.nodes) {
      paths.resize(node.depth + 1);
      const bool is_placeholder = profile.symbols.name(node.function) == kNoVisibleCallerName;
      paths.push_back(
          paths.back() +
          (is_placeholder ? "" : ' ' + name_of(profile, GroupBy::function, static_cast<Groups::Id>(node.function))));
      Figure& figure = figures[paths.back()];
      figure = {figure.cost + node.self.now, tree.is_estimated};
    }
  }

  void compare(const Figures& figures, Figures truth) {
    if (!has_truth_) return;
    for (const auto& [name, figure] : figures) {
      ++(figure.is_estimated ? tally_.marked : tally_.exact);
      expect(figure.range.low <= truth[name].cost && truth[name].cost <= figure.range.high,
             fmt::format("{} is {}, outside {}..{}", name, truth[name].cost, figure.range.low, figure.range.high));
      expect(figure.is_estimated || figure.cost == truth[name].cost,
             fmt::format("{} is {}, but the truth is {}", name, figure.cost, truth[name].cost));
    }
  }

  std::mt19937 random_;
  MarkTally& tally_;
  RandomRun run_;
  Profile truth_, profile_;
  std::string waiting_, story_, faults_;
  bool has_truth_ = true;
  bool has_lines_ = true;
  bool has_second_metric_ = true;
  bool has_waiting_joins_ = false;
  bool has_deferred_joins_ = false;
};

}  // namespace

std::string check_random_chain(unsigned seed, MarkTally& tally) {
  try {
    return Chain(seed, tally).check();
  } catch (const std::exception& error) {
    return fmt::format("it throws: {}\n", error.what());
  }
}

}  // namespace profkit
