#include "formats/common/flat_profile.h"

#include "libanalysis/model/truncated_stacks.h"

namespace profkit {

Graph flat_graph(const std::vector<FlatRow>& rows, Symbols& symbols, const Input& input, std::string_view remedy) {
  Graph graph(1);
  if (rows.empty()) return graph;
  input.warn(0, "a flat profile names no callers, so inclusive costs are only self costs; " + std::string(remedy));
  graph.counts_known = std::any_of(rows.begin(), rows.end(), [](const FlatRow& row) { return row.calls.has_value(); });
  const NodeId root = graph.nodes.push_back({truncation_function(symbols)});
  for (const auto& [function, self, calls] : rows) {
    const NodeId node = graph.nodes.push_back(
        {.function = function, .is_estimated = true, .may_call_more = true, .may_have_more_callers = true});
    graph.self.add({node})[0] = self;
    graph.arcs.add({.caller = root, .callee = node, .calls = calls.value_or(0), .estimated = true})[0] = self;
  }
  replace_nodes(graph, graph.nodes);
  return graph;
}

}  // namespace profkit
