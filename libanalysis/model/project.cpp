#include "libanalysis/model/project.h"

#include <absl/container/flat_hash_map.h>

#include "libanalysis/support/buckets.h"

namespace profkit {

Graph project(const Stacks& stacks, const Symbols& symbols) {
  const StackTable& table = stacks.table;
  const std::size_t width = stacks.samples.width();
  const Buckets samples_at(table.size(), stacks.samples.size(),
                           [&](std::size_t row) { return stacks.samples[row].stack; });
  Graph graph(width);
  graph.counts_known = false;
  for (const FunctionId function : symbols.functions().ids()) {
    graph.nodes.push_back({.function = function, .level = Node::kOutermost});
    graph.nodes.push_back({.function = function, .level = Node::kOutermost + 1});
  }

  struct Activation {
    NodeId node;
    FrameId frame;
    bool sampled;
  };
  std::vector<Activation> path;
  CostMatrix inclusive(width);  // by depth
  Column<std::uint32_t, FunctionId> active(symbols.functions().size());
  absl::flat_hash_map<std::pair<NodeId, FrameId>, std::size_t> self_rows;
  absl::flat_hash_map<std::tuple<NodeId, FrameId, NodeId>, std::size_t> arc_rows;

  const auto enter = [&](StackId stack) {
    const Frame& frame = symbols.frames[table[stack].frame];
    const auto node = static_cast<NodeId>(2 * row_of(frame.function) + (active[frame.function]++ > 0 ? 1 : 0));
    if (inclusive.size() == path.size()) inclusive.add_row();
    const std::span<Cost> costs = inclusive[path.size()];
    std::fill(costs.begin(), costs.end(), 0);
    path.push_back({node, table[stack].frame, !samples_at[stack].empty()});
    if (!path.back().sampled) return;
    for (const std::uint32_t sample : samples_at[stack]) add_costs(costs, stacks.samples.costs(sample));
    const auto [row, is_new] = self_rows.try_emplace({node, table[stack].frame}, graph.self.size());
    if (is_new) graph.self.add({.node = node, .position = frame.position});
    add_costs(graph.self.costs(row->second), costs);
  };
  const auto leave = [&](StackId /*stack*/) {
    const Activation callee = path.back();
    path.pop_back();
    const FunctionId function = graph.nodes[callee.node].function;
    --active[function];
    if (path.empty() || !callee.sampled) return;
    Activation& caller = path.back();
    caller.sampled = true;
    add_costs(inclusive[path.size() - 1], inclusive[path.size()]);
    const auto [row, is_new] = arc_rows.try_emplace({caller.node, caller.frame, callee.node}, graph.arcs.size());
    if (is_new) {
      graph.arcs.add({.caller = caller.node,
                      .callee = callee.node,
                      .site = symbols.frames[caller.frame].position,
                      .entry_line = symbols.details(function).first_line});
    }
    add_costs(graph.arcs.costs(row->second), inclusive[path.size()]);
  };
  walk_stacks(table, enter, leave);
  replace_nodes(graph, graph.nodes);
  return graph;
}

}  // namespace profkit
