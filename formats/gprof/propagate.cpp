#include "formats/gprof/propagate.h"

#include "libanalysis/flow/balance.h"
#include "libanalysis/support/apportion.h"
#include "libanalysis/support/digraph.h"

namespace profkit::gprof {

void propagate_costs(Graph& graph, const Column<std::int64_t, NodeId>& outside_calls) {
  std::vector<Digraph::Edge> edges;
  for (const Arc& arc : graph.arcs) edges.emplace_back(row_of(arc.caller), row_of(arc.callee));
  const std::size_t count = graph.nodes.size();
  const Column<std::uint32_t> cycle_of = Digraph(count, edges).components();
  const auto is_inner = [&](std::size_t row) { return cycle_of[edges[row].first] == cycle_of[edges[row].second]; };
  const Buckets entering(count + 1, edges.size(),
                         [&](std::size_t row) { return is_inner(row) ? count : cycle_of[edges[row].second]; });
  const Buckets members(count, count, [&](std::size_t node) { return cycle_of[node]; });

  Column<Cost> excess(count);  // what has come in and is not yet spent
  Cost total = 0;
  for (const std::size_t row : graph.self.ids()) {
    add_cost(total, graph.self.costs(row)[0]);
    excess[row_of(graph.self[row].node)] -= graph.self.costs(row)[0];
  }
  for (std::size_t cycle = 0; cycle < count; ++cycle) {
    Cost spent = 0;
    for (const std::uint32_t node : members[cycle]) spent -= excess[node];
    const std::span<const std::uint32_t> arcs = entering[cycle];
    const auto calls = [&](std::size_t i) {
      return static_cast<double>(i < arcs.size() ? graph.arcs[arcs[i]].calls
                                                 : outside_calls[static_cast<NodeId>(members[cycle][i - arcs.size()])]);
    };
    apportion(spent, arcs.size() + members[cycle].size(), calls, [&](std::size_t i, Cost cost) {
      excess[i < arcs.size() ? edges[arcs[i]].second : members[cycle][i - arcs.size()]] += cost;
      if (i >= arcs.size()) return;
      graph.arcs.costs(arcs[i])[0] = cost;
      excess[edges[arcs[i]].first] -= cost;
    });
  }

  std::vector<MaxFlow::Edge> inner;
  for (const std::uint32_t row : entering[count]) inner.push_back({edges[row].first, edges[row].second, total});
  const Column<Cost> flows = balance(inner, excess);
  for (const std::size_t i : flows.ids()) graph.arcs.costs(entering[count][i])[0] = flows[i];
}

}  // namespace profkit::gprof
