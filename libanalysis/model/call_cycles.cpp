#include "libanalysis/model/call_cycles.h"

#include "libanalysis/support/digraph.h"

namespace profkit {

CallCycles::CallCycles(const Graph& graph, const Groups& groups, Arcs arcs) : sizes_(groups.count + 1) {
  const auto vertex_of = [&](NodeId node) { return row_of(groups.of[graph.nodes[node].function]); };
  const std::size_t crossing = groups.count;  // every unlisted call goes through this one vertex
  std::vector<Digraph::Edge> edges;
  edges.reserve(graph.arcs.size());
  for (const Arc& arc : graph.arcs) edges.emplace_back(vertex_of(arc.caller), vertex_of(arc.callee));
  for (const NodeId node : graph.nodes.ids()) {
    if (arcs == Arcs::listed) break;
    if (graph.nodes[node].may_call_more) edges.emplace_back(vertex_of(node), crossing);
    if (graph.nodes[node].may_have_more_callers) edges.emplace_back(crossing, vertex_of(node));
  }
  numbers_ = Digraph(sizes_.size(), std::move(edges)).components();
  for (const std::uint32_t number : numbers_) ++sizes_[number];
}

void infer_levels(Graph& graph, const Symbols& symbols) {
  const auto lacks_level = [](const Node& node) { return node.level == Node::kAnyLevel; };
  if (std::none_of(graph.nodes.begin(), graph.nodes.end(), lacks_level)) return;
  const Groups functions = make_groups(symbols);
  const CallCycles cycles(graph, functions);
  const FunctionSet calls_itself = directly_recursive_functions(graph, functions.count);
  for (Node& node : graph.nodes) {
    const bool can_recur = calls_itself[node.function] || cycles.can_return_to(functions.of[node.function]);
    if (lacks_level(node) && !can_recur) node.level = Node::kOutermost;
  }
}

}  // namespace profkit
