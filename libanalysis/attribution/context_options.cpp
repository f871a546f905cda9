#include "libanalysis/attribution/context_options.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr std::uint32_t kWholeContext = 1000;
/// Through a cycle of functions that cannot be skipped. Whole contexts for those can double the time of a run.
constexpr std::uint32_t kRounds = 2;

/// valgrind has no way to quote * and ?. Its table of patterns loses some that have one in the middle, and some that
/// follow a longer one. So a name ends at its first such character, and patterns go in their order.
struct NamePattern {
  explicit NamePattern(std::string_view name) {
    const auto is_special = [](unsigned char c) { return c == '*' || c == '?' || c < ' ' || c > '~'; };
    start = {name.begin(), std::find_if(name.begin(), name.end(), is_special)};
    is_whole = start.size() == name.size();
  }

  std::string text() const { return std::string(start) + (is_whole ? "" : "*"); }
  bool matches_any(const std::set<std::string_view>& names) const {
    const auto next = names.lower_bound(start);
    return next != names.end() && (is_whole ? *next == start : next->starts_with(start));
  }
  bool operator<(const NamePattern& other) const {
    return std::tie(start, is_whole) < std::tie(other.start, other.is_whole);
  }

  std::string_view start;
  bool is_whole = true;
};

std::string option_for_all(std::uint32_t length) { return fmt::format("--separate-callers={}", length); }

}  // namespace

ContextOptions::ContextOptions(const Symbols& symbols, const PendingGraph& pending, const Metric& metric)
    : symbols_(symbols), pending_(pending), hidden_(symbols.functions().size()), is_called_(hidden_.size()) {
  const Graph& old = pending.graph;
  const auto merged = [&](NodeId node) { return static_cast<NodeId>(pending.first_functions[node]); };
  for (const FunctionId function : symbols.functions().ids()) graph_.nodes.push_back({function});
  for (const NodeId node : old.nodes.ids()) {
    hidden_[merged(node)] |= pending.hidden[node];
    is_called_[merged(node)] |= !old.nodes[node].is_inlined();
  }
  for (const std::size_t row : old.self.ids())
    graph_.self.add({merged(old.self[row].node)}).front() = metric.of(old.self.costs(row));
  for (const std::size_t row : old.arcs.ids())
    graph_.arcs.add({merged(old.arcs[row].caller), merged(old.arcs[row].callee)}).front() =
        metric.of(old.arcs.costs(row));
  doubtful_ = HiddenRegion(graph_, hidden_, entering_costs(graph_)).is_doubtful();
}

std::string_view ContextOptions::name_of(NodeId function) const {
  const auto id = static_cast<FunctionId>(function);
  const StringId recorded = symbols_.details(id).recorded_name;
  return recorded != StringId::none ? symbols_.strings[recorded] : symbols_.name(id);
}

/// Skipping goes by name, so it would take a visible namesake too. It also takes all that was inlined, and leaves a
/// filter nothing to go by.
NodeSet ContextOptions::skippable_functions() const {
  const Graph& old = pending_.graph;
  NodeSet must_stay(graph_.nodes.size());
  for (const NodeId function : must_stay.ids()) must_stay[function] = is_called_[function] && !hidden_[function];
  for (const Arc& arc : old.arcs) {
    if (old.nodes[arc.callee].is_inlined() && !pending_.hidden[arc.callee])
      must_stay[static_cast<NodeId>(pending_.first_functions[arc.caller])] = true;
  }
  for (const NodeId node : pending_.cut_at.ids())
    must_stay[static_cast<NodeId>(pending_.first_functions[node])] |= pending_.cut_at[node];
  std::set<std::string_view> staying;
  for (const NodeId function : must_stay.ids()) {
    if (must_stay[function]) staying.insert(name_of(function));
  }
  NodeSet skippable(graph_.nodes.size());
  for (const NodeId function : skippable.ids())
    skippable[function] = doubtful_[function] && !NamePattern(name_of(function)).matches_any(staying);
  return skippable;
}

// No length is enough for a function on a cycle. Those are skipped, and then appear in no context.
std::vector<std::string> ContextOptions::for_all_doubt() const {
  std::vector<Digraph::Edge> edges;
  for (const Arc& arc : graph_.arcs) {
    if (doubtful_[arc.caller] && doubtful_[arc.callee]) edges.emplace_back(row_of(arc.caller), row_of(arc.callee));
  }
  const Column<std::uint32_t> component = Digraph(graph_.nodes.size(), edges).components();
  const NodeSet skippable = skippable_functions();
  Column<bool> is_cycle(graph_.nodes.size());  // by component, as are the next two
  for (const auto& [from, to] : edges) is_cycle[component[from]] |= component[from] == component[to];
  Column<std::uint32_t> staying(graph_.nodes.size());
  for (const NodeId function : graph_.nodes.ids()) {
    const std::uint32_t own = component[row_of(function)];
    if (is_called_[function] && !(is_cycle[own] && skippable[function])) ++staying[own];
  }
  Column<std::uint32_t> lengths(graph_.nodes.size(), 1);
  const Buckets leaving(graph_.nodes.size(), edges.size(),
                        [&](std::size_t edge) { return component[edges[edge].first]; });
  for (std::size_t from = graph_.nodes.size(); from-- > 0;) {
    // One that stays only calls itself, which takes no place in a context.
    if (staying[from] > 1) lengths[from] = std::min(lengths[from] + kRounds * staying[from], kWholeContext);
    for (const std::uint32_t edge : leaving[from]) {
      const std::uint32_t to = component[edges[edge].second];
      if (to != from) lengths[to] = std::min(std::max(lengths[to], lengths[from] + staying[from]), kWholeContext);
    }
  }

  constexpr std::uint32_t kSkipped = UINT32_MAX;
  std::map<NamePattern, std::uint32_t> wanted;  // namesakes get the most that one of them needs
  for (const NodeId function : graph_.nodes.ids()) {
    if (!doubtful_[function] || !is_called_[function]) continue;
    const std::uint32_t own = component[row_of(function)];
    std::uint32_t& length = wanted[NamePattern(name_of(function))];
    length = std::max(length, is_cycle[own] && skippable[function] ? kSkipped : lengths[own]);
  }
  std::vector<std::string> options;
  options.reserve(wanted.size());
  for (const auto& [pattern, length] : wanted)
    options.push_back((length == kSkipped ? "--fn-skip=" : fmt::format("--separate-callers{}=", length)) +
                      pattern.text());

  constexpr std::size_t kMostBytes = 1 << 20;  // half of what Linux allows a command
  return join(options, " ").size() <= kMostBytes ? options : for_whole_contexts();
}

// It follows the cost that enters the doubtful functions, one call further in each step.
std::vector<std::string> ContextOptions::for_most_doubt(const Column<double, NodeId>& open) const {
  constexpr double kMost = 0.9;
  constexpr std::uint32_t kLongestTried = 100;
  Column<double, NodeId> weights(graph_.nodes.size());
  double all = 0;
  for (const NodeId node : open.ids()) {
    weights[static_cast<NodeId>(pending_.first_functions[node])] += open[node];
    all += open[node];
  }
  const auto cost_of = [&](std::size_t row) { return std::abs(static_cast<double>(graph_.arcs.costs(row).front())); };
  const CostMatrix entering = entering_costs(graph_);
  Column<double, NodeId> arriving(graph_.nodes.size());
  for (const NodeId node : arriving.ids()) arriving[node] = std::max(static_cast<double>(entering[node].front()), 0.0);
  Column<double, NodeId> received = arriving;
  std::vector<std::size_t> inner_arcs;
  for (const std::size_t row : graph_.arcs.ids()) {
    const Arc& arc = graph_.arcs[row];
    // Direct recursion takes no place in a context.
    if (!doubtful_[arc.callee] || arc.caller == arc.callee || cost_of(row) == 0) continue;
    received[arc.callee] += cost_of(row);
    if (doubtful_[arc.caller]) {
      inner_arcs.push_back(row);
    } else {
      arriving[arc.callee] += cost_of(row);
    }
  }
  double removed = 0;
  for (std::uint32_t length = 1; length <= kLongestTried; ++length) {
    for (const NodeId node : arriving.ids()) {
      arriving[node] /= std::max(received[node], 1.0);
      removed += weights[node] * arriving[node];
    }
    if (removed >= kMost * all) return {option_for_all(length)};
    Column<double, NodeId> next(arriving.size());
    for (const std::size_t row : inner_arcs)
      next[graph_.arcs[row].callee] += arriving[graph_.arcs[row].caller] * cost_of(row);
    arriving = std::move(next);
  }
  return for_whole_contexts();
}

std::vector<std::string> ContextOptions::for_whole_contexts() { return {option_for_all(kWholeContext)}; }

}  // namespace profkit
