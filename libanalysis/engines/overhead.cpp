#include "libanalysis/engines/overhead.h"

#include <cmath>
#include <queue>

#include "libanalysis/flow/balance.h"
#include "libanalysis/flow/network.h"

namespace profkit {
namespace {

/// Shares out what each node loses among the edges that enter it: its own overhead by their calls, and all that it
/// loses further down by their costs.
Column<double> spread_upwards(const Graph& graph, const Network& network, const Column<Cost>& costs,
                              const Column<Cost, NodeId>& removed, double per_call) {
  const std::vector<Digraph::Edge>& edges = network.edges();
  const std::size_t count = graph.nodes.size();
  const Buckets entering(network.vertex_count(), edges.size(), [&](std::size_t edge) {
    return edges[edge].first == edges[edge].second ? network.sink() : edges[edge].second;
  });
  const Column<std::uint32_t> cycle_of = Digraph(network.vertex_count(), edges).components();
  const Buckets members(network.vertex_count(), count, [&](std::size_t node) { return cycle_of[node]; });
  Column<double> lost(network.vertex_count());
  for (const NodeId node : removed.ids()) lost[row_of(node)] = static_cast<double>(removed[node]);
  Column<double> cuts(edges.size());
  const auto visit = [&](std::uint32_t node) {
    const auto cost = [&](std::size_t edge) { return std::max(static_cast<double>(costs[edge]), 0.0); };
    const auto own = [&](std::size_t edge) {
      return edge < graph.arcs.size() ? std::min(cost(edge), per_call * static_cast<double>(graph.arcs[edge].calls))
                                      : 0;
    };
    double all_own = 0, all_rest = 0, change = 0;
    for (const std::uint32_t edge : entering[node]) {
      all_own += own(edge);
      all_rest += cost(edge) - own(edge);
    }
    const double by_calls = all_own > 0 ? std::min(lost[node] / all_own, 1.0) : 0;
    const double by_cost = all_rest > 0 ? std::clamp((lost[node] - all_own) / all_rest, 0.0, 1.0) : 0;
    for (const std::uint32_t edge : entering[node]) {
      const double more = by_calls * own(edge) + by_cost * (cost(edge) - own(edge)) - cuts[edge];
      cuts[edge] += more;
      lost[edges[edge].first] += more;
      change += std::abs(more);
    }
    return change;
  };

  for (std::size_t cycle = 0; cycle < network.vertex_count(); ++cycle) {
    double change = 1;
    const std::size_t most_sweeps = std::clamp<std::size_t>(1'000'000 / (members[cycle].size() + 1), 20, 200);
    for (std::size_t sweep = 0; sweep < most_sweeps && change >= 1; ++sweep) {
      change = 0;
      for (const std::uint32_t node : members[cycle]) change += visit(node);
    }
  }
  return cuts;
}

/// Hands each vertex's excess up a tree of the edges that have most room, to give or to take. It mostly leaves nothing
/// for balance(), which takes a round for every length of path.
void pass_excess_to(Digraph::Vertex source, bool is_surplus, std::vector<MaxFlow::Edge>& edges, Column<Cost>& excess) {
  const Buckets leaving(excess.size(), edges.size(), [&](std::size_t edge) { return edges[edge].from; });
  Column<bool> is_reached(excess.size());
  std::vector<std::uint32_t> tree;
  std::priority_queue<std::pair<Cost, std::uint32_t>> widest;
  const auto reach = [&](Digraph::Vertex vertex) {
    is_reached[vertex] = true;
    for (const std::uint32_t edge : leaving[vertex]) {
      const auto [from, to, capacity, flow] = edges[edge];
      if (capacity > 0 && !is_reached[to]) widest.emplace(is_surplus ? flow : capacity - flow, edge);
    }
  };
  for (reach(source); !widest.empty();) {
    const std::uint32_t edge = widest.top().second;
    widest.pop();
    if (!is_reached[edges[edge].to]) reach(edges[tree.emplace_back(edge)].to);
  }
  for (; !tree.empty(); tree.pop_back()) {
    auto& [from, to, capacity, flow] = edges[tree.back()];
    const Cost less = std::clamp(excess[to], flow - capacity, flow);
    flow -= less;
    excess[to] -= less;
    excess[from] += less;
  }
}

}  // namespace

Column<Cost, NodeId> overhead_in(const Graph& graph, const SubtractOverhead& plan) {
  Column<double, NodeId> wanted(graph.nodes.size());
  Column<double, NodeId> made(graph.nodes.size()), received(graph.nodes.size());
  for (const Arc& arc : graph.arcs) {
    made[arc.caller] += static_cast<double>(arc.calls);
    received[arc.callee] += static_cast<double>(arc.calls);
  }
  for (const Arc& arc : graph.arcs) {
    if (arc.calls == 0) continue;
    wanted[arc.callee] += plan.in_callee * static_cast<double>(arc.calls);
    wanted[arc.caller] +=
        (plan.in_caller + plan.above_caller * made[arc.callee] / received[arc.callee]) * static_cast<double>(arc.calls);
  }
  Column<Cost, NodeId> removed(graph.nodes.size());
  for (const std::size_t row : graph.self.ids())
    add_cost(removed[graph.self[row].node], graph.self.costs(row)[plan.column]);
  for (const NodeId node : removed.ids()) {
    if (plan.slowdown_share > 0 && plan.slowed[graph.nodes[node].function])
      wanted[node] += plan.slowdown_share * (static_cast<double>(removed[node]) - wanted[node]);
    if (wanted[node] < static_cast<double>(removed[node])) removed[node] = std::llround(wanted[node]);
    removed[node] = std::max<Cost>(removed[node], 0);
  }
  return removed;
}

void subtract_overhead(Graph& graph, const SubtractOverhead& plan) {
  const Network network(graph);
  const Column<Cost> costs = std::move(network.measure(graph)[plan.column].costs);
  const Column<Cost, NodeId> removed = overhead_in(graph, plan);
  const Column<double> cuts = spread_upwards(graph, network, costs, removed, plan.in_callee);

  std::vector<MaxFlow::Edge> edges;
  Column<Cost> excess(network.vertex_count());
  for (const std::size_t edge : costs.ids()) {
    const auto [from, to] = network.edges()[edge];
    const Cost room = to == network.sink() || from == to ? 0 : std::max<Cost>(costs[edge], 0);
    const double wanted = std::max(cuts[edge], 0.0);
    const Cost cut = wanted < static_cast<double>(room) ? static_cast<Cost>(wanted) : room;
    edges.push_back({.from = from, .to = to, .capacity = room, .flow = cut});
    excess[from] -= edges.back().flow;
    excess[to] += edges.back().flow;
  }
  for (const NodeId node : removed.ids()) {
    excess[row_of(node)] -= removed[node];
    excess[network.source()] += removed[node];
  }
  for (const bool is_surplus : {false, true, false}) pass_excess_to(network.source(), is_surplus, edges, excess);
  const Column<Cost> taken = balance(edges, excess);

  Column<double, NodeId> before(graph.nodes.size()), lost(graph.nodes.size());
  for (const std::size_t edge : costs.ids()) {
    const auto [from, to] = network.edges()[edge];
    if (from == to || !network.is_node(to)) continue;
    before[static_cast<NodeId>(to)] += static_cast<double>(edges[edge].capacity);
    lost[static_cast<NodeId>(to)] += static_cast<double>(taken[edge]);
  }
  for (const std::size_t row : graph.arcs.ids()) {
    Arc& arc = graph.arcs[row];
    // A call of a function by itself is in no balance, and shrinks like the function.
    const bool shrinks = arc.caller == arc.callee && before[arc.callee] > 0;
    const Cost cut = shrinks
                         ? static_cast<Cost>(lost[arc.callee] / before[arc.callee] * static_cast<double>(costs[row]))
                         : taken[row];
    graph.arcs.costs(row)[plan.column] -= cut;
    arc.estimated |= cut != 0;
  }
  const Buckets rows_of = self_rows_by_node(graph);
  for (const NodeId node : graph.nodes.ids()) {
    graph.nodes[node].is_estimated |= lost[node] > 0;
    if (removed[node] == 0) continue;
    set_self_cost(graph, rows_of[node], plan.column, costs[network.self_edge(node)] - removed[node]);
    for (const std::uint32_t row : rows_of[node]) graph.self[row].estimated = true;
  }
}

}  // namespace profkit
