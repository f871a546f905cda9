#include "libanalysis/flow/scale.h"

#include <cmath>

#include "libanalysis/flow/balance.h"
#include "libanalysis/flow/network.h"

namespace profkit {
namespace {

Cost floor_of(Cost cost, Cost divisor) { return cost / divisor - (cost % divisor < 0 ? 1 : 0); }

/// Rounds each edge down, and then some up so that the flow is conserved. Such a choice always exists.
Column<Cost> divide_flow(const Network& network, const Column<Cost>& costs, Cost divisor) {
  Column<Cost> result;
  Column<Cost> excess(network.vertex_count());
  std::vector<MaxFlow::Edge> edges;
  Cost total = 0;
  for (const std::size_t edge : costs.ids()) {
    const auto [from, to] = network.edges()[edge];
    result.push_back(floor_of(costs[edge], divisor));
    excess[from] -= result.back();
    excess[to] += result.back();
    edges.push_back({from, to, costs[edge] % divisor != 0 ? 1 : 0});
    if (to == network.sink()) total += costs[edge];
  }
  excess[network.source()] += floor_of(total + divisor / 2, divisor);
  excess[network.sink()] -= floor_of(total + divisor / 2, divisor);
  const Column<Cost> rounded_up = balance(edges, excess);
  for (const std::size_t edge : costs.ids()) result[edge] += rounded_up[edge];
  return result;
}

void divide(Graph& graph, Cost divisor) {
  compact_rows(graph);
  const Network network(graph);
  const std::vector<EdgeCosts> flows = network.measure(graph);
  const Buckets rows_of = self_rows_by_node(graph);
  for (std::size_t metric = 0; metric < flows.size(); ++metric) {
    const Column<Cost> costs = divide_flow(network, flows[metric].costs, divisor);
    for (const std::size_t row : graph.arcs.ids()) graph.arcs.costs(row)[metric] = costs[row];
    for (const NodeId node : graph.nodes.ids())
      set_self_cost(graph, rows_of[node], metric, costs[network.self_edge(node)]);
  }
  const auto divide_count = [&](std::int64_t& count) {
    count = count == 0 ? 0 : std::max<Cost>((count + divisor / 2) / divisor, 1);
  };
  for (Arc& arc : graph.arcs) divide_count(arc.calls);
  for (Jump& jump : graph.jumps) {
    divide_count(jump.executed);
    divide_count(jump.taken);
  }
}

void divide(Stacks& stacks, Cost divisor) {
  // In the order of the call tree, the errors of a function's samples cancel as well.
  const Buckets samples_at(stacks.table.size(), stacks.samples.size(),
                           [&](std::size_t row) { return stacks.samples[row].stack; });
  std::vector<Cost> carried(stacks.samples.width(), divisor / 2);
  const auto enter = [&](StackId stack) {
    for (const std::uint32_t row : samples_at[stack]) {
      for (std::size_t metric = 0; metric < carried.size(); ++metric) {
        Cost& cost = stacks.samples.costs(row)[metric];
        add_cost(carried[metric], cost);
        cost = floor_of(carried[metric], divisor);
        carried[metric] -= cost * divisor;
      }
    }
  };
  walk_stacks(stacks.table, enter, [](StackId) {});
}

template <typename Row>
void scale_rows(CostTable<Row>& rows, double factor) {
  std::vector<long double> carried(rows.width());
  for (const std::size_t row : rows.ids()) {
    for (std::size_t metric = 0; metric < carried.size(); ++metric) {
      Cost& cost = rows.costs(row)[metric];
      carried[metric] += static_cast<long double>(cost) * factor;
      if (std::abs(carried[metric]) > 9e18L) throw_overflow();
      cost = std::llround(carried[metric]);
      carried[metric] -= static_cast<long double>(cost);
    }
  }
}

}  // namespace

void scale_costs(Profile& profile, double factor) {
  if (profile.stacks() != nullptr) return scale_rows(profile.stacks()->samples, factor);
  scale_rows(profile.graph()->self, factor);
  scale_rows(profile.graph()->arcs, factor);
}

void divide_costs(Profile& profile, Cost divisor) {
  std::visit([&](auto& body) { divide(body, divisor); }, profile.body);
  profile.metadata.duration /= divisor;
}

}  // namespace profkit
