#include "tests/estimator/cases.h"

#include <map>
#include <random>

#include "libanalysis/measure/group_costs.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr std::size_t kScoredGroups = 4;  // of objects, and again of prefixes
constexpr std::size_t kGroups = 12;
constexpr std::size_t kFocuses = 6;
constexpr double kLeastError = 0.0003;  // of the total, or of what is in focus

/// "std" of "void std::sort<>()", and "zend" of "_zend_call".
std::string_view prefix_of(std::string_view name) {
  name = name.substr(0, name.find_first_of("<("));
  name.remove_prefix(name.rfind(' ') + 1);
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  const std::size_t end = name.find_first_of(":_ABCDEFGHIJKLMNOPQRSTUVWXYZ", 2);
  return end == std::string_view::npos ? "" : name.substr(0, end);
}

/// Those whose functions pass the most cost on to others.
template <typename GroupOf>
void add_groups(const ContextTree& run, GroupOf group_of, std::vector<Case>& cases) {
  const Graph& graph = *run.flat.graph();
  std::map<std::string_view, std::map<NodeId, Cost>> exits;
  for (const std::size_t row : graph.arcs.ids()) {
    const std::string_view from = group_of(graph.nodes[graph.arcs[row].caller].function);
    if (!from.empty() && from != group_of(graph.nodes[graph.arcs[row].callee].function))
      exits[from][graph.arcs[row].callee] += graph.arcs.costs(row).front();
  }
  std::multimap<Cost, std::string_view, std::greater<>> ranking;
  for (const auto& [group, callees] : exits) {
    Cost sum = 0;
    Cost dearest = 0;  // it is mostly the way to main(), and in no doubt
    for (const auto& [callee, cost] : callees) {
      sum += cost;
      dearest = std::max(dearest, cost);
    }
    ranking.emplace(sum - dearest, group);
  }
  std::size_t rank = 0;
  for (const auto& [cost, group] : ranking) {
    if (++rank > kGroups) break;
    Case& hiding = cases.emplace_back(Case{.name = "hide " + std::string(group), .is_scored = rank <= kScoredGroups});
    for (const FunctionId function : run.flat.symbols.functions().ids())
      hiding.hidden.push_back(group_of(function) == group);
  }
}

void add_random_sets(const ContextTree& run, std::vector<Case>& cases) {
  constexpr std::size_t kMostNodes = 6000;  // proportional splitting takes too long on more
  if (run.flat.graph()->nodes.size() > kMostNodes) return;
  std::mt19937 random;
  for (const unsigned percent : {15U, 20U, 30U, 30U, 40U, 40U, 50U, 50U, 60U, 60U, 70U, 70U, 80U, 90U}) {
    Case& hiding = cases.emplace_back(Case{.is_scored = false});
    while (hiding.hidden.size() < run.flat.symbols.functions().size())
      hiding.hidden.push_back(random() % 100 < percent);
  }
}

/// Evenly from those with 2% to 50% of the cost.
void add_focuses(const ContextTree& run, std::vector<Case>& cases) {
  const Symbols& symbols = run.flat.symbols;
  const GroupCosts costs = group_costs(run.flat, run.flat.metrics.find(""), make_groups(symbols));
  const Cost total = run.contexts.front().inclusive;
  std::vector<std::pair<Cost, FunctionId>> ranking;
  for (const FunctionId function : symbols.functions().ids()) {
    const Cost inclusive = costs[static_cast<Groups::Id>(function)].inclusive;
    if (inclusive >= total / 50 && inclusive <= total / 2) ranking.emplace_back(inclusive, function);
  }
  std::sort(ranking.begin(), ranking.end());
  for (std::size_t nth = 0; nth < kFocuses && ranking.size() >= kFocuses; ++nth) {
    const auto [inclusive, function] = ranking[(2 * nth + 1) * ranking.size() / (2 * kFocuses)];
    cases.push_back({.name = "focus " + std::string(symbols.name(function)), .focus = function});
  }
}

}  // namespace

EstimateError Case::error(const ContextTree& run, const Estimator& estimator) const {
  return is_hiding() ? hiding_error(run, hidden, estimator) : focus_error(run, focus, estimator);
}

std::vector<Case> choose_cases(const ContextTree& run) {
  const Symbols& symbols = run.flat.symbols;
  std::vector<Case> cases;
  add_groups(
      run, [&](FunctionId function) { return base_name(symbols.object(function)); }, cases);
  add_groups(
      run, [&](FunctionId function) { return prefix_of(symbols.name(function)); }, cases);
  add_random_sets(run, cases);
  add_focuses(run, cases);
  const double least = kLeastError * static_cast<double>(run.contexts.front().inclusive);
  for (Case& each : cases) {
    each.baseline = each.error(run, share_in_proportion);
    each.has_self_error = each.baseline.self >= least;
    each.has_arc_error = each.baseline.arcs >= least;
  }
  std::erase_if(cases, [](const Case& each) { return !each.has_self_error && !each.has_arc_error; });
  return cases;
}

}  // namespace profkit
