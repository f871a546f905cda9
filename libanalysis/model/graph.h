#pragma once

#include "libanalysis/model/costs.h"
#include "libanalysis/model/symbols.h"
#include "libanalysis/support/buckets.h"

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
  // An estimate lists only the likeliest arcs. One can be missing from any node with the first of these marks to any
  // with the second.
  bool may_call_more = false;
  bool may_have_more_callers = false;
  bool may_be_root = false;  ///< How much entered the program here is an estimate, even if that is none.

  /// Hidden lines went to lines of its own, by a guess. That leaves the figures of functions as they are.
  bool has_guessed_lines = false;
  /// Not 0 if it stands for one place where the function was inlined. It tells those places apart, and is the same in
  /// every run. The arcs to such a node have no number of calls.
  std::uint32_t inline_site = 0;

  static constexpr bool Node::*kMarks[] = {&Node::is_estimated, &Node::may_call_more, &Node::may_have_more_callers,
                                           &Node::may_be_root, &Node::has_guessed_lines};

  bool is_inlined() const { return inline_site != 0; }
  bool has_estimated_flow() const { return is_estimated || may_call_more || may_have_more_callers || may_be_root; }
  Node without_marks() const {
    return {.function = function, .level = level, .context = context, .labels = labels, .inline_site = inline_site};
  }
  void add_marks_of(const Node& other) {
    for (const auto mark : kMarks) this->*mark |= other.*mark;
  }
  /// Given what entered the program here.
  bool has_estimated_entry(Cost entering) const { return may_be_root || (is_estimated && entering > 0); }
  bool operator==(const Node&) const = default;
};

using NodeSet = Column<bool, NodeId>;

// A row is `estimated` if its function's figure is in doubt. It is `divided` if a guess only shared out an exact figure
// among the lines and nodes of that function, which for an arc is the caller.

struct SelfCost {
  NodeId node{};
  bool estimated = false;
  bool divided = false;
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
  bool divided = false;
  bool may_be_more = false;  ///< It is exact, but an estimate may have left out other calls between its two functions.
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
  bool counts_known = true;       ///< If not, every arc has 0 calls.
  bool is_in_call_order = false;  ///< Nearly so, at least. It only saves put_in_call_order() its work.
};

template <typename Visit>
void visit_node_references(Graph& graph, Visit visit) {
  for (SelfCost& row : graph.self) visit(row.node);
  for (Arc& arc : graph.arcs) {
    visit(arc.caller);
    visit(arc.callee);
  }
  for (Jump& jump : graph.jumps) {
    visit(jump.from);
    visit(jump.to);
  }
}

/// Adds up the rows that differ only in their costs and counts, and sorts all rows by node and position.
void compact_rows(Graph& graph);

/// Moves each node's rows to the node that `replacement` describes for it, merging nodes that then differ at most in
/// their marks. Nodes that no row mentions are dropped.
void replace_nodes(Graph& graph, const Column<Node, NodeId>& replacement);

/// Those that no row mentions.
void drop_unused_nodes(Graph& graph);

/// Gives each node the function that replaces its own, and merges those that are then equal. Later functions stay.
void replace_functions(Graph& graph, const Column<FunctionId, FunctionId>& replacement);

inline Buckets self_rows_by_node(const Graph& graph) {
  return {graph.nodes.size(), graph.self.size(), [&](std::size_t row) { return graph.self[row].node; }};
}

/// Makes these self rows add up to `cost` in one metric, in the proportions that they have.
void set_self_cost(Graph& graph, std::span<const std::uint32_t> rows, std::size_t metric, Cost cost);

/// For each node and metric, what it spends beyond what its incoming arcs bring: the cost that entered there.
/// It is negative where a recorder's arcs claim more than the callee spent.
CostMatrix entering_costs(const Graph& graph);

/// Whether any row or node has a mark, other than for being divided.
bool has_estimates(const Graph& graph);
bool has_divided_rows(const Graph& graph);

/// Sets `may_be_more` wherever the marks of the nodes allow it.
void doubt_all_open_pairs(Graph& graph, std::size_t function_count);

/// The nodes whose divided rows may belong to another node of their function.
NodeSet nodes_with_guessed_shares(const Graph& graph);

FunctionSet directly_recursive_functions(const Graph& graph, std::size_t function_count);

}  // namespace profkit
