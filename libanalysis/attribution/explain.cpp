#include "libanalysis/attribution/explain.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "libanalysis/attribution/hidden_region.h"
#include "libanalysis/support/printable.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr std::uint32_t kWholeContext = 1000;

NodeSet doubtful_nodes(const Graph& graph, const NodeSet& hidden) {
  const HiddenRegion region(graph, hidden, entering_costs(graph));
  NodeSet doubtful;
  for (const NodeId node : graph.nodes.ids()) doubtful.push_back(region.is_shared[node] && !region.is_dead_end[node]);
  return doubtful;
}

std::vector<Doubt> list_doubts(const Profile& profile, const PendingGraph& pending, const Metric& metric) {
  const Graph& graph = pending.graph;
  const NodeSet doubtful = doubtful_nodes(graph, pending.hidden);
  struct Tally {
    Cost cost = 0;
    std::set<FunctionId> callers, callees;
  };
  std::map<FunctionId, Tally> tallies;
  for (const std::size_t row : graph.arcs.ids()) {
    const Arc& arc = graph.arcs[row];
    const Node& caller = graph.nodes[arc.caller];
    const Node& callee = graph.nodes[arc.callee];
    if (caller.function == callee.function) continue;
    if (doubtful[arc.caller]) tallies[caller.function].callees.insert(callee.function);
    if (!doubtful[arc.callee]) continue;
    tallies[callee.function].callers.insert(caller.function);
    if (callee.level <= Node::kOutermost) add_cost(tallies[callee.function].cost, metric.of(graph.arcs.costs(row)));
  }
  const Cost total = profile.total(metric);
  std::vector<Doubt> doubts;
  for (const auto& [function, tally] : tallies) {
    // With one caller it only passes on the doubt of that one.
    if (tally.callers.size() > 1)
      doubts.push_back({function, std::min(tally.cost, total), tally.callers.size(), tally.callees.size()});
  }
  std::stable_sort(doubts.begin(), doubts.end(), [](const Doubt& a, const Doubt& b) { return a.cost > b.cost; });
  return doubts;
}

/// The graph of a new recording before the advice: one node for each function.
std::pair<Graph, NodeSet> by_function(const Profile& profile, const PendingGraph& pending) {
  const Graph& old = pending.graph;
  const auto merged = [&](NodeId node) { return static_cast<NodeId>(old.nodes[node].function); };
  Graph graph(old.self.width());
  for (const FunctionId function : profile.symbols.functions().ids()) graph.nodes.push_back({function});
  NodeSet hidden(graph.nodes.size());
  for (const NodeId node : old.nodes.ids()) hidden[merged(node)] |= pending.hidden[node];
  for (const std::size_t row : old.self.ids()) graph.self.add({merged(old.self[row].node)}, old.self.costs(row));
  for (const std::size_t row : old.arcs.ids()) {
    graph.arcs.add({merged(old.arcs[row].caller), merged(old.arcs[row].callee)}, old.arcs.costs(row));
  }
  return {std::move(graph), std::move(hidden)};
}

/// A context must reach up to a caller whose owner is certain. No length does that for a function on a cycle, so
/// those are skipped, and then appear in no context.
std::vector<std::string> advise(const Profile& profile, const PendingGraph& pending) {
  const auto [graph, hidden] = by_function(profile, pending);
  const NodeSet doubtful = doubtful_nodes(graph, hidden);
  std::vector<Digraph::Edge> edges;
  for (const Arc& arc : graph.arcs) {
    if (doubtful[arc.caller] && doubtful[arc.callee]) edges.emplace_back(row_of(arc.caller), row_of(arc.callee));
  }
  const Column<std::uint32_t> component = Digraph(graph.nodes.size(), edges).components();
  std::set<std::string_view> visible_names;
  for (const NodeId node : pending.hidden.ids()) {
    if (!pending.hidden[node]) visible_names.insert(profile.symbols.name(pending.graph.nodes[node].function));
  }
  Column<bool> is_skipped(graph.nodes.size());  // by component, as is the next
  Column<std::uint32_t> callers(graph.nodes.size(), 1);
  for (const auto& [from, to] : edges) is_skipped[component[from]] |= component[from] == component[to];
  for (const auto& [from, to] : edges) {
    // Skipping goes by name, and would take a visible namesake too.
    if (is_skipped[component[from]] && visible_names.contains(profile.symbols.name(static_cast<FunctionId>(from)))) {
      is_skipped[component[from]] = false;
      callers[component[from]] = kWholeContext;
    }
  }
  const Buckets leaving(graph.nodes.size(), edges.size(),
                        [&](std::size_t edge) { return component[edges[edge].first]; });
  for (std::size_t from = graph.nodes.size(); from-- > 0;) {
    for (const std::uint32_t edge : leaving[from]) {
      std::uint32_t& needed = callers[component[edges[edge].second]];
      needed = std::min(std::max(needed, callers[from] + (is_skipped[from] ? 0 : 1)), kWholeContext);
    }
  }

  // valgrind goes by names alone, so namesakes get the longest context that one of them needs.
  std::map<std::string_view, std::uint32_t> contexts;
  std::set<std::string_view> skipped;
  for (const NodeId node : graph.nodes.ids()) {
    if (!doubtful[node]) continue;
    const std::string_view name = profile.symbols.name(graph.nodes[node].function);
    if (is_skipped[component[row_of(node)]]) {
      skipped.insert(name);
    } else {
      contexts[name] = std::max(contexts[name], callers[component[row_of(node)]]);
    }
  }
  constexpr std::size_t kMostListed = 20;
  std::vector<std::string> options;
  std::uint32_t longest = 0;
  for (const auto& [name, length] : contexts) {
    longest = std::max(longest, length);
    options.push_back(fmt::format("--separate-callers{}={}", length, name));
  }
  if (options.size() > kMostListed && longest < kWholeContext)
    options = {fmt::format("--separate-callers={}", longest)};
  for (const std::string_view name : skipped) options.push_back(fmt::format("--fn-skip={}", name));
  return options;
}

}  // namespace

std::string recording_command(const Explanation& explanation) {
  std::string command = "valgrind --tool=callgrind \\\n";
  for (const std::string& option : explanation.options) command += "    " + shell_quoted(printable(option)) + " \\\n";
  if (explanation.doubts.empty()) command += "    --separate-callers=1000 \\\n";
  return command + "    PROGRAM";
}

Explanation explain(const Profile& profile, const PendingGraph& pending, const Metric& metric) {
  Explanation explanation{.doubts = list_doubts(profile, pending, metric)};
  if (!explanation.doubts.empty()) explanation.options = advise(profile, pending);
  return explanation;
}

}  // namespace profkit
