#include "libanalysis/attribution/bounds.h"

#include <fmt/format.h>

#include "libanalysis/flow/max_flow.h"
#include "libanalysis/support/parallel.h"

namespace profkit {
namespace {

using Vertex = MaxFlow::Vertex;

Column<Range> ranges_of(const PendingGraph& pending, const Metric& metric) {
  Column<Range> ranges(pending.network.edges().size());
  for (const auto& [column, factor] : metric.terms) {
    if (factor < 0 || pending.costs[column].has_negative_cost()) {
      throw Error(fmt::format("there are no bounds for '{}', which has negative costs", metric.name));
    }
    for (const std::size_t edge : ranges.ids()) {
      const Range range = pending.costs[column].ranges[edge];
      ranges[edge] += {multiply_cost(range.low, factor), multiply_cost(range.high, factor)};
    }
  }
  return ranges;
}

enum class Effort { quick, tight };

/// The hidden nodes as a network from each group to one target, without the nodes that do not lead there.
class Reach {
 public:
  Reach(std::size_t node_count, std::size_t group_count)
      : target_(static_cast<Vertex>(node_count)), most_(group_count) {}

  Vertex target() const { return target_; }
  Vertex vertex_of(Groups::Id group) const { return target_ + 1 + static_cast<Vertex>(group); }
  void add(Vertex from, Vertex to, Cost capacity) {
    if (capacity > 0 && from != to) edges_.push_back({from, to, capacity});
  }

  /// The most that each group can send to the target.
  Column<Cost, Groups::Id> solve(Effort effort) && {
    effort == Effort::quick ? add_up_capacities() : find_maximum_flows();
    return std::move(most_);
  }

 private:
  /// No vertex passes on more than its edges can, nor a cycle more than the edges that leave it. This counts a narrow
  /// place again for each way that leads to it.
  void add_up_capacities() {
    const std::size_t count = target_ + 1 + most_.size();
    std::vector<Digraph::Edge> inner;
    for (const MaxFlow::Edge& edge : edges_) {
      if (edge.from < target_ && edge.to < target_) inner.emplace_back(edge.from, edge.to);
    }
    const Column<std::uint32_t> components = Digraph(target_, std::move(inner)).components();
    const auto component = [&](Vertex vertex) { return vertex < target_ ? components[vertex] : vertex; };
    const Buckets leaving(count, edges_.size(), [&](std::size_t edge) { return component(edges_[edge].from); });
    Column<Cost> most(count);
    most[target_] = Range::kUnbounded;
    for (Vertex from = 0; from < count; ++from) {
      Cost whole_cycle = 0;
      for (const std::uint32_t edge : leaving[from]) {
        const Vertex to = edges_[edge].to;
        if (component(to) != from) add_cost(whole_cycle, std::min(edges_[edge].capacity, most[to]));
      }
      for (const std::uint32_t edge : leaving[from]) {
        const auto [vertex, to, capacity, flow] = edges_[edge];
        const Cost more = std::min(capacity, component(to) == from ? whole_cycle : most[to]);
        most[vertex] += std::min(more, whole_cycle - most[vertex]);
      }
    }
    for (const Groups::Id group : most_.ids()) most_[group] = most[vertex_of(group)];
  }

  void find_maximum_flows() {
    const std::size_t count = target_ + 1 + most_.size();
    std::vector<Digraph::Edge> reversed;
    for (const MaxFlow::Edge& edge : edges_) reversed.emplace_back(edge.to, edge.from);
    Column<bool> leads_there(count);
    leads_there[target_] = true;
    leads_there = Digraph(count, std::move(reversed)).reachable_from(std::move(leads_there));
    std::erase_if(edges_, [&](const MaxFlow::Edge& edge) { return !leads_there[edge.to]; });
    MaxFlow flow(count, edges_);
    for (const Groups::Id group : most_.ids()) most_[group] = flow.probe(vertex_of(group), target_);
  }

  Vertex target_;
  std::vector<MaxFlow::Edge> edges_;
  Column<Cost, Groups::Id> most_;
};

/// Who gets the cost of each visible node, and of the hidden roots.
struct Owners {
  Owners(const Graph& graph, const Symbols& symbols, GroupBy by) {
    const Groups groups = make_groups(symbols, by);
    for (const Node& node : graph.nodes) of.push_back(groups.of[node.function]);
    count = groups.count;
    for (const FunctionId id : groups.of.ids()) {
      if (!symbols.object(id).empty() || symbols.name(id) != kNoVisibleCallerName) continue;
      outside = groups.of[id];
      return;
    }
    if (by == GroupBy::function) outside = static_cast<Groups::Id>(count++);
  }

  Column<Groups::Id, NodeId> of;
  Groups::Id outside{};
  std::size_t count = 0;
};

// Any part of a flow can be completed to the whole. So a group's hidden self cost is at most the maximum flow from its
// calls to hidden self cost, and at least what its calls bring less the maximum flow from them to anything else.
Column<Range, Groups::Id> bound_self_costs(const Network& network, const Column<Range>& ranges, const NodeSet& hidden,
                                           const Owners& owners, Effort effort) {
  const auto is_hidden = [&](Vertex vertex) { return network.is_node(vertex) && hidden[static_cast<NodeId>(vertex)]; };
  const auto is_self_edge = [&](std::size_t edge, Vertex from) {
    return edge == network.self_edge(static_cast<NodeId>(from));
  };

  Column<bool> has_way_out(network.vertex_count());
  std::vector<Digraph::Edge> hidden_calls;
  for (const std::size_t edge : ranges.ids()) {
    const auto [from, to] = network.edges()[edge];
    if (!is_hidden(from) || ranges[edge].high == 0 || is_self_edge(edge, from)) continue;
    if (is_hidden(to)) {
      hidden_calls.emplace_back(to, from);
    } else {
      has_way_out[from] = true;
    }
  }
  has_way_out = Digraph(network.vertex_count(), std::move(hidden_calls)).reachable_from(std::move(has_way_out));

  Column<Range, Groups::Id> bounds(owners.count);
  Reach to_self(owners.of.size(), owners.count);
  Reach to_others(owners.of.size(), owners.count);
  for (const std::size_t edge : ranges.ids()) {
    const auto [from, to] = network.edges()[edge];
    const Range range = ranges[edge];
    const bool ends_as_self = is_self_edge(edge, from) || (is_hidden(to) && !has_way_out[to]);
    if (is_hidden(from)) {
      if (ends_as_self || is_hidden(to)) to_self.add(from, ends_as_self ? to_self.target() : to, range.high);
      if (!ends_as_self) to_others.add(from, is_hidden(to) ? to : to_others.target(), range.high);
      continue;
    }
    const Groups::Id group = from == network.source() ? owners.outside : owners.of[static_cast<NodeId>(from)];
    if (ends_as_self) {
      bounds[group] += range;
    } else if (is_hidden(to)) {
      bounds[group] += {range.low, 0};
      to_self.add(to_self.vertex_of(group), to, range.high);
      to_others.add(to_others.vertex_of(group), to, range.low);
    }
  }
  const Column<Cost, Groups::Id> most_kept = std::move(to_self).solve(effort);
  const Column<Cost, Groups::Id> most_passed_on = std::move(to_others).solve(effort);
  for (const Groups::Id group : bounds.ids()) bounds[group] += {-most_passed_on[group], most_kept[group]};
  return bounds;
}

Column<FunctionRanges, FunctionId> quick_ranges(const Network& network, const EdgeCosts& metric, const NodeSet& hidden,
                                                const Column<std::uint32_t, NodeId>& levels, const Owners& owners) {
  Column<FunctionRanges, FunctionId> ranges;
  if (metric.has_negative_cost()) return ranges;
  for (const Range self : bound_self_costs(network, metric.ranges, hidden, owners, Effort::quick))
    ranges.push_back({self});

  Column<Range> in(network.vertex_count());
  Column<Range> out(network.vertex_count());
  for (const std::size_t edge : metric.ranges.ids()) {
    out[network.edges()[edge].first] += metric.ranges[edge];
    in[network.edges()[edge].second] += metric.ranges[edge];
  }
  for (const NodeId id : levels.ids()) {
    if (hidden[id] || levels[id] > Node::kOutermost) continue;
    Range& through = out[row_of(id)];
    through.narrow_to(in[row_of(id)]);
    if (levels[id] == Node::kAnyLevel) through.low = 0;  // it may yet turn out to be outermost
    ranges[static_cast<FunctionId>(owners.of[id])].outermost +=
        through.without(metric.ranges[network.unspent_edge(id)]);
  }
  return ranges;
}

}  // namespace

Column<Range, Groups::Id> self_bounds(const PendingGraph& pending, const Symbols& symbols, const Metric& metric,
                                      GroupBy by) {
  return bound_self_costs(pending.network, ranges_of(pending, metric), pending.hidden, {pending.graph, symbols, by},
                          Effort::tight);
}

std::future<std::vector<Column<FunctionRanges, FunctionId>>> start_quick_ranges(const Profile& profile, NodeSet hidden,
                                                                                Network network,
                                                                                std::vector<EdgeCosts> costs) {
  Column<std::uint32_t, NodeId> levels;
  for (const Node& node : profile.graph()->nodes) levels.push_back(node.level);
  return start_aside([network = std::move(network), costs = std::move(costs), hidden = std::move(hidden),
                      levels = std::move(levels),
                      owners = Owners(*profile.graph(), profile.symbols, GroupBy::function)] {
    std::vector<Column<FunctionRanges, FunctionId>> metrics;
    metrics.reserve(costs.size());
    for (const EdgeCosts& metric : costs) metrics.push_back(quick_ranges(network, metric, hidden, levels, owners));
    return metrics;
  });
}

}  // namespace profkit
