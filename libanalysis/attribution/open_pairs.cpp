#include "libanalysis/attribution/open_pairs.h"

#include "libanalysis/support/buckets.h"

namespace profkit {
namespace {

/// One bit for each of the callees that are looked for at a time.
using CalleeBits = std::uint64_t;
constexpr std::size_t kCalleesAtOnce = 64;

class PairSearch {
 public:
  PairSearch(const Graph& graph, const NodeSet& hidden, const HiddenRegion& region, const NodeSet& loses_arcs)
      : graph_(graph), hidden_(hidden), component_(region.component), loses_arcs_(component_.size()) {
    for (const NodeId node : loses_arcs.ids()) loses_arcs_[component_of(node)] |= loses_arcs[node];
    for (const Arc& arc : graph.arcs) {
      const bool is_inner = hidden[arc.caller] && !region.is_dead_end[arc.callee];
      const bool is_entry = !hidden[arc.caller] && hidden[arc.callee] && !region.is_dead_end[arc.callee];
      if (is_inner) inner_.emplace_back(arc.caller, arc.callee);
      if (is_entry) entries_.emplace_back(arc.caller, arc.callee);
    }
    // Callees first.
    std::sort(inner_.begin(), inner_.end(),
              [&](const Call& a, const Call& b) { return component_of(a.first) < component_of(b.first); });
  }

  std::size_t steps() const { return inner_.size() + entries_.size() + component_.size(); }

  /// For each visible function, the callees that it reaches through a guess.
  Column<CalleeBits, FunctionId> run(const Column<CalleeBits, FunctionId>& bit_of) const {
    Column<CalleeBits> reached(component_.size());
    Column<CalleeBits> guessed(component_.size());
    for (const auto& [caller, callee] : inner_) {
      const std::uint32_t own = component_of(caller);
      reached[own] |= hidden_[callee] ? reached[component_of(callee)] : bit_of[graph_.nodes[callee].function];
      if (hidden_[callee]) guessed[own] |= guessed[component_of(callee)];
      if (loses_arcs_[own]) guessed[own] = reached[own];
    }
    Column<CalleeBits, FunctionId> result(bit_of.size());
    for (const auto& [caller, callee] : entries_)
      result[graph_.nodes[caller].function] |= guessed[component_of(callee)];
    // The placeholder is newer than the region, and has no arcs into it.
    if (graph_.nodes.size() > component_.size()) result[graph_.nodes.end()[-1].function] = ~CalleeBits{0};
    return result;
  }

 private:
  using Call = std::pair<NodeId, NodeId>;

  std::uint32_t component_of(NodeId node) const { return component_[row_of(node)]; }

  const Graph& graph_;
  const NodeSet& hidden_;
  const Column<std::uint32_t>& component_;
  Column<bool> loses_arcs_;  // by component
  std::vector<Call> inner_, entries_;
};

}  // namespace

void doubt_pairs_behind_guesses(Graph& graph, std::size_t function_count, const NodeSet& hidden,
                                const HiddenRegion& region, const NodeSet& loses_arcs) {
  doubt_all_open_pairs(graph, function_count);
  std::vector<FunctionId> callees;
  Column<std::uint32_t, FunctionId> batch_of(function_count);  // counted from 1
  std::vector<std::uint32_t> doubted;
  for (const std::size_t row : graph.arcs.ids()) {
    const Arc& arc = graph.arcs[row];
    if (!arc.may_be_more || hidden[arc.caller] || hidden[arc.callee]) continue;
    doubted.push_back(static_cast<std::uint32_t>(row));
    const FunctionId callee = graph.nodes[arc.callee].function;
    if (batch_of[callee] != 0) continue;
    batch_of[callee] = static_cast<std::uint32_t>(1 + callees.size() / kCalleesAtOnce);
    callees.push_back(callee);
  }
  if (callees.empty()) return;

  // The search only clears marks, so a graph on which it would take long can do without.
  constexpr std::size_t kMostSteps = 100'000'000;
  const PairSearch search(graph, hidden, region, loses_arcs);
  const std::size_t batch_count = batch_of[callees.back()];
  if (batch_count * (search.steps() + function_count) > kMostSteps) return;
  const auto callee_of = [&](std::uint32_t row) { return graph.nodes[graph.arcs[row].callee].function; };
  const Buckets rows_of(batch_count, doubted.size(),
                        [&](std::size_t i) { return batch_of[callee_of(doubted[i])] - 1; });
  for (std::size_t batch = 0; batch < batch_count; ++batch) {
    Column<CalleeBits, FunctionId> bit_of(function_count);
    const std::size_t first = batch * kCalleesAtOnce;
    for (std::size_t i = first; i < std::min(first + kCalleesAtOnce, callees.size()); ++i)
      bit_of[callees[i]] = CalleeBits{1} << (i - first);
    const Column<CalleeBits, FunctionId> reached = search.run(bit_of);
    for (const std::uint32_t i : rows_of[batch]) {
      Arc& arc = graph.arcs[doubted[i]];
      arc.may_be_more = (reached[graph.nodes[arc.caller].function] & bit_of[callee_of(doubted[i])]) != 0;
    }
  }
}

}  // namespace profkit
