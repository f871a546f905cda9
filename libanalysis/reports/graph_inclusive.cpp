#include "libanalysis/reports/graph_inclusive.h"

#include <cmath>
#include <random>

#include "libanalysis/support/digraph.h"

namespace profkit {
namespace {

using GroupId = Groups::Id;

class InclusiveCosts {
 public:
  InclusiveCosts(const Graph& graph, const Metric& metric, const Groups& groups, GroupCosts& costs)
      : graph_(graph), groups_(groups), costs_(costs), self_(graph.nodes.size()) {
    for (const std::size_t row : graph.self.ids())
      add_cost(self_[graph.self[row].node], metric.of(graph.self.costs(row)));
    spent_ = self_;
    for (const std::size_t row : graph.arcs.ids()) {
      add_cost(spent_[graph.arcs[row].caller], arc_costs_[arc_costs_.push_back(metric.of(graph.arcs.costs(row)))]);
    }
    for (const Cost cost : self_) {
      if (cost > 0) add_cost(ceiling_, cost);
    }
  }

  void run() {
    struct Members {
      std::optional<FunctionId> function;
      bool is_open = false;  // it has several functions, or one without levels
    };
    Column<Members, GroupId> members(groups_.count);
    Column<Cost, FunctionId> outermost(groups_.of.size());
    for (const NodeId id : graph_.nodes.ids()) {
      const Node& node = graph_.nodes[id];
      Members& group = members[group_of(id)];
      group.is_open |= node.level == Node::kAnyLevel || group.function.value_or(node.function) != node.function;
      group.function = node.function;
      if (node.level == Node::kOutermost) add_cost(outermost[node.function], spent_[id]);
    }
    // A recording that starts inside a recursion has cost that no outermost activation accounts for.
    entering_ = spent_;
    for (const std::size_t row : graph_.arcs.ids()) add_cost(entering_[graph_.arcs[row].callee], -arc_costs_[row]);
    for (const NodeId id : graph_.nodes.ids()) {
      members[group_of(id)].is_open |=
          graph_.nodes[id].level > Node::kOutermost && (entering_[id] > 0 || graph_.nodes[id].is_estimated);
    }
    Column<bool, GroupId> is_open;
    for (const GroupId group : members.ids()) {
      is_open.push_back(members[group].is_open);
      if (members[group].function) costs_[group].inclusive = std::min(outermost[*members[group].function], ceiling_);
    }
    if (std::find(is_open.begin(), is_open.end(), true) != is_open.end()) settle_open_groups(is_open, outermost);
    // What was capped by an estimated total is an estimate itself.
    if (std::none_of(graph_.nodes.begin(), graph_.nodes.end(), [](const Node& node) { return node.is_estimated; }))
      return;
    for (GroupCost& cost : costs_) cost.is_inclusive_estimated |= cost.inclusive == ceiling_;
  }

 private:
  struct Range {
    Cost low = 0;
    Cost high = 0;
    Cost entries = 0;  // counts a stack as often as it enters the group
  };

  GroupId group_of(NodeId node) const { return groups_.of[graph_.nodes[node].function]; }

  /// A stack enters and leaves a cycle of groups once, so the flow across the cycle's edge counts no stack twice.
  Column<Range, GroupId> find_ranges() const {
    std::vector<Digraph::Edge> edges;
    for (const Arc& arc : graph_.arcs) edges.emplace_back(row_of(group_of(arc.caller)), row_of(group_of(arc.callee)));
    const Column<std::uint32_t> cycle = Digraph(groups_.count, edges).components();
    Column<Range, GroupId> ranges(groups_.count);
    Column<Cost, GroupId> arriving(groups_.count);
    for (const GroupId group : ranges.ids()) ranges[group].low = ranges[group].entries = costs_[group].self;
    for (const NodeId node : graph_.nodes.ids()) arriving[group_of(node)] += entering_[node];
    for (const std::size_t row : graph_.arcs.ids()) {
      const auto [from, to] = edges[row];
      if (from != to) add_cost(ranges[static_cast<GroupId>(from)].entries, arc_costs_[row]);
      if (cycle[from] == cycle[to]) continue;
      add_cost(ranges[static_cast<GroupId>(from)].low, arc_costs_[row]);
      add_cost(arriving[static_cast<GroupId>(to)], arc_costs_[row]);
    }
    Column<Cost> through(groups_.count);
    for (const GroupId group : ranges.ids()) add_cost(through[cycle[row_of(group)]], ranges[group].low);
    for (const GroupId group : ranges.ids()) {
      Range& range = ranges[group];
      range.high = std::min({range.entries, through[cycle[row_of(group)]], ceiling_});
      range.low = std::max(range.low, arriving[group]);
    }
    return ranges;
  }

  void settle_open_groups(const Column<bool, GroupId>& is_open, const Column<Cost, FunctionId>& outermost) {
    Column<Range, GroupId> ranges = find_ranges();
    for (const FunctionId function : outermost.ids()) {
      Range& range = ranges[groups_.of[function]];
      if (outermost[function] > 0) range.low = std::max(range.low, outermost[function]);
    }
    Column<double, GroupId> first_share;
    for (const GroupId group : ranges.ids()) {
      if (!is_open[group]) continue;
      const Range& range = ranges[group];
      costs_[group].inclusive = range.high;
      if (range.low >= range.high) continue;
      if (first_share.empty()) first_share = sample_first_entries();
      const double guess = std::min(first_share[group] * static_cast<double>(range.entries), 9e18);
      costs_[group].inclusive = std::clamp<Cost>(std::llround(guess), range.low, range.high);
      costs_[group].is_inclusive_estimated = true;
    }
  }

  /// For each group, the share of entries into it that are a stack's first. It follows random stacks from the roots,
  /// which choose among arcs by cost. The seed is fixed, so the result is too.
  Column<double, GroupId> sample_first_entries() const {
    constexpr std::size_t kWalks = 20'000;
    constexpr std::size_t kMostSteps = 2'000'000;
    const Buckets arcs_of(graph_.nodes.size(), graph_.arcs.size(),
                          [&](std::size_t row) { return graph_.arcs[row].caller; });
    const auto weight = [](Cost cost) { return static_cast<double>(std::max<Cost>(cost, 0)); };
    Column<double> reach(graph_.arcs.size());  // the weight of a node's self cost and its arcs up to this one
    Column<double, NodeId> root_reach;
    for (const NodeId node : graph_.nodes.ids()) {
      double sum = weight(self_[node]);
      for (const std::uint32_t row : arcs_of[node])
        reach[row] = sum += graph_.arcs[row].callee == node ? 0 : weight(arc_costs_[row]);
      root_reach.push_back((root_reach.empty() ? 0 : root_reach.back()) + weight(entering_[node]));
    }

    struct Tally {
      double first = 1, all = 1;
      std::size_t last_walk = 0;
    };
    Column<Tally, GroupId> tallies(groups_.count);
    std::mt19937_64 random;
    const auto below = [&](double limit) { return std::ldexp(static_cast<double>(random() >> 11), -53) * limit; };
    for (std::size_t walk = 1, steps = 0; walk <= kWalks && steps < kMostSteps && root_reach.back() > 0; ++walk) {
      const double* root = std::lower_bound(root_reach.begin(), root_reach.end(), below(root_reach.back()));
      std::optional<GroupId> previous;
      for (auto node = static_cast<NodeId>(root - root_reach.begin()); ++steps < kMostSteps;) {
        if (Tally& tally = tallies[group_of(node)]; std::exchange(previous, group_of(node)) != group_of(node)) {
          ++tally.all;
          if (std::exchange(tally.last_walk, walk) != walk) ++tally.first;
        }
        const std::span<const std::uint32_t> arcs = arcs_of[node];
        const double choice = arcs.empty() ? 0 : below(reach[arcs.back()]);
        if (choice <= weight(self_[node])) break;
        node =
            graph_.arcs[*std::partition_point(arcs.begin(), arcs.end(), [&](auto row) { return reach[row] < choice; })]
                .callee;
      }
    }
    Column<double, GroupId> shares;
    for (const Tally& tally : tallies) shares.push_back(tally.first / tally.all);
    return shares;
  }

  const Graph& graph_;
  const Groups& groups_;
  GroupCosts& costs_;
  Column<Cost, NodeId> self_, spent_, entering_;
  Column<Cost> arc_costs_;
  Cost ceiling_ = 0;
};

}  // namespace

void add_inclusive_costs(const Graph& graph, const Metric& metric, const Groups& groups, GroupCosts& costs) {
  InclusiveCosts(graph, metric, groups, costs).run();
}

}  // namespace profkit
