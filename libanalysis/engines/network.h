#pragma once

#include "libanalysis/model/graph.h"
#include "libanalysis/support/digraph.h"

namespace profkit {

/// The lowest and the highest that a cost can be.
struct Range {
  Cost low = 0;
  Cost high = 0;

  bool is_exact() const { return low == high; }
  Range& operator+=(const Range& other) {
    add_cost(low, other.low);
    add_cost(high, other.high);
    return *this;
  }
};

/// One metric's cost on every edge of a Network, and what the recording proves about it.
struct Flows {
  Column<Cost> costs;
  Column<Range> ranges;

  bool has_negative_cost() const {
    return std::any_of(costs.begin(), costs.end(), [](Cost cost) { return cost < 0; });
  }
};

/// A call graph as a closed flow network. Its vertices are the nodes, a source and a sink. Its edges are the arcs, with
/// the same numbers, and three for each node.
class Network {
 public:
  explicit Network(const Graph& graph);

  std::size_t vertex_count() const { return node_count_ + 2; }
  Digraph::Vertex source() const { return static_cast<Digraph::Vertex>(node_count_); }
  Digraph::Vertex sink() const { return source() + 1; }
  const std::vector<Digraph::Edge>& edges() const { return edges_; }

  /// To the sink: its self cost.
  std::size_t self_edge(NodeId node) const { return arc_count_ + 3 * row_of(node); }
  /// From the source: the cost that entered the program there.
  std::size_t entering_edge(NodeId node) const { return self_edge(node) + 1; }
  /// To the sink: what its incoming arcs claim beyond what it spent.
  std::size_t unspent_edge(NodeId node) const { return self_edge(node) + 2; }

  /// The graph's costs, for each stored metric, taken as exact.
  std::vector<Flows> measure(const Graph& graph) const;

 private:
  std::size_t node_count_;
  std::size_t arc_count_;
  std::vector<Digraph::Edge> edges_;
};

}  // namespace profkit
