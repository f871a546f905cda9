#include "libanalysis/flow/max_flow.h"

#include <gtest/gtest.h>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/edmonds_karp_max_flow.hpp>
#include <random>

namespace profkit {
namespace {

std::int64_t flow_by_boost(std::size_t count, const std::vector<MaxFlow::Edge>& edges, std::size_t source,
                           std::size_t sink) {
  using Traits = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>;
  using Reverse = boost::property<boost::edge_reverse_t, Traits::edge_descriptor>;
  using Residual = boost::property<boost::edge_residual_capacity_t, std::int64_t, Reverse>;
  using Capacity = boost::property<boost::edge_capacity_t, std::int64_t, Residual>;
  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Capacity> graph(count);
  for (const MaxFlow::Edge& edge : edges) {
    const auto forward = add_edge(edge.from, edge.to, Capacity(edge.capacity), graph).first;
    const auto backward = add_edge(edge.to, edge.from, Capacity(0), graph).first;
    put(boost::edge_reverse, graph, forward, backward);
    put(boost::edge_reverse, graph, backward, forward);
  }
  return boost::edmonds_karp_max_flow(graph, source, sink);
}

TEST(MaxFlowProperty, AgreesWithBoostOnEveryQueryOfANetwork) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const auto count = static_cast<MaxFlow::Vertex>(2 + random() % 20);
    const auto any_vertex = [&] { return static_cast<MaxFlow::Vertex>(random() % count); };
    std::vector<MaxFlow::Edge> edges(random() % (5UL * count));
    for (MaxFlow::Edge& edge : edges) edge = {any_vertex(), any_vertex(), static_cast<std::int64_t>(random() % 30)};
    MaxFlow network(count, edges);
    for (MaxFlow::Vertex source = 1; source < count; ++source)
      EXPECT_EQ(network.probe(source, 0), flow_by_boost(count, edges, source, 0)) << seed;
  }
}

}  // namespace
}  // namespace profkit
