#pragma once

#include "libanalysis/model/graph.h"
#include "libanalysis/model/range.h"
#include "libanalysis/support/digraph.h"

namespace profkit {

/// One metric's cost on every edge of a Network, and what the recording proves about it. The costs are balanced at
/// every node, and lie within the ranges.
struct EdgeCosts {
  Column<Cost> costs;
  Column<Range> ranges;

  bool has_negative_cost() const {
    return std::any_of(costs.begin(), costs.end(), [](Cost cost) { return cost < 0; });
  }
};

/// A call graph as a closed flow network. Its vertices are the nodes, a source, a sink and a crossing. Its edges are
/// the arcs, with the same numbers, three for each node, and those of the crossing. Through that one go the calls that
/// an earlier estimate may have left out: they have no cost, but could have.
class Network {
 public:
  using Vertex = Digraph::Vertex;

  explicit Network(const Graph& graph);

  std::size_t vertex_count() const { return node_count_ + 3; }
  bool is_node(Vertex vertex) const { return vertex < node_count_; }
  Vertex source() const { return static_cast<Vertex>(node_count_); }
  Vertex sink() const { return source() + 1; }
  Vertex crossing() const { return source() + 2; }
  const std::vector<Digraph::Edge>& edges() const { return edges_; }

  bool is_arc(std::size_t edge) const { return edge < arc_count_; }
  /// To the sink: its self cost.
  std::size_t self_edge(NodeId node) const { return arc_count_ + 3 * row_of(node); }
  /// From the source: the cost that entered the program there.
  std::size_t entering_edge(NodeId node) const { return self_edge(node) + 1; }
  /// To the sink: what its incoming arcs claim beyond what it spent.
  std::size_t unspent_edge(NodeId node) const { return self_edge(node) + 2; }
  /// From this one on, all edges lead to or from the crossing.
  std::size_t first_crossing_edge() const { return arc_count_ + 3 * node_count_; }

  /// The graph's costs, for each stored metric. Where the graph has a mark, the range says only that it is not exact.
  std::vector<EdgeCosts> measure(const Graph& graph) const;

  bool is_balanced(const Column<Cost>& costs) const;

 private:
  Column<bool> marked_edges(const Graph& graph) const;

  std::size_t node_count_;
  std::size_t arc_count_;
  NodeSet has_guessed_share_;
  std::vector<Digraph::Edge> edges_;
};

}  // namespace profkit
