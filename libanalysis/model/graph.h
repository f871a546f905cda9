#pragma once

#include "libanalysis/model/costs.h"
#include "libanalysis/model/symbols.h"

namespace profkit {

/// The activations of a function that the recorder told apart from its others.
struct Node {
  static constexpr std::uint32_t kAnyLevel = 0;   ///< The recorder does not track recursion.
  static constexpr std::uint32_t kOutermost = 1;  ///< The function was not yet on the stack. Higher levels: it was.

  FunctionId function{};
  std::uint32_t level = kAnyLevel;
  StringId context{};  ///< The nearest callers, as callgrind spells them: "caller'its_caller".
  LabelSetId labels{};
  bool is_estimated = false;  ///< A pass could only estimate how much passes through it.
  bool operator==(const Node&) const = default;
};

using NodeSet = Column<bool, NodeId>;

struct SelfCost {
  NodeId node{};
  bool estimated = false;
  Position position{};
};

/// The calls from one call site to one node. Its costs are inclusive.
struct Arc {
  NodeId caller{};
  NodeId callee{};
  Position site{};
  std::int64_t calls = 0;
  std::uint64_t entry_address = 0;
  std::uint32_t entry_line = 0;
  bool estimated = false;
};

struct Jump {
  NodeId from{};
  NodeId to{};
  Position source{};
  Position target{};
  std::int64_t executed = 0;
  std::int64_t taken = 0;
  bool conditional = false;
};

/// The body of a profile that has only a call graph. It is a flow network: what a node spends, on itself and on its
/// arcs, is what its incoming arcs bring plus what entered the program there. Rows have no order and may repeat.
struct Graph {
  explicit Graph(std::size_t width = 0) : self(width), arcs(width) {}

  Column<Node, NodeId> nodes;
  CostTable<SelfCost> self;
  CostTable<Arc> arcs;
  Column<Jump> jumps;
  bool counts_known = true;  ///< If not, every arc has 0 calls.
};

/// Adds up the rows that differ only in their costs and counts, and sorts all rows by node and position.
void compact_rows(Graph& graph);

/// Moves each node's rows to the node that `replacement` describes for it, merging nodes that become equal.
/// Nodes that no row mentions are dropped.
void replace_nodes(Graph& graph, const Column<Node, NodeId>& replacement);

/// Makes these self rows add up to `cost` in one metric, in the proportions that they have.
void set_self_cost(Graph& graph, std::span<const std::uint32_t> rows, std::size_t metric, Cost cost);

/// For each node and metric, what it spends beyond what its incoming arcs bring: the cost that entered there.
/// It is negative where a recorder's arcs claim more than the callee spent.
CostMatrix entering_costs(const Graph& graph);

}  // namespace profkit
