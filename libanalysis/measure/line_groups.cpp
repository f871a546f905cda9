#include "libanalysis/measure/line_groups.h"

#include <absl/container/flat_hash_map.h>

#include "libanalysis/measure/once_per_stack.h"
#include "libanalysis/model/call_cycles.h"

namespace profkit {
namespace {

/// What decides whether a line of a function can count a stack twice.
struct Nesting {
  bool may_nest = false;
  bool lacks_levels = false;
  bool has_unlisted_calls = false;  ///< A line may call more than its rows say.
  bool has_guessed_lines = false;
  std::vector<Groups::Id> recursive_lines{};
};

/// Only a line from which its function can be entered again may count a stack twice. If there is one such line, all
/// nested activations lie within its outermost calls.
void count_stacks_once(Nesting& nesting, const GroupCost& function, const Column<Cost, Groups::Id>& outermost,
                       GroupCosts& lines) {
  sort_unique(nesting.recursive_lines);
  const bool is_only_line = nesting.recursive_lines.size() == 1 && !nesting.has_unlisted_calls;
  for (const Groups::Id id : nesting.recursive_lines) {
    GroupCost& line = lines[id];
    const bool is_known =
        !nesting.lacks_levels && outermost[id] != 0 && (is_only_line || outermost[id] == line.inclusive);
    line.inclusive = is_known ? outermost[id] : std::min(line.inclusive, function.inclusive);
    line.is_inclusive_estimated |= !is_known;
  }
}

}  // namespace

FunctionLine line_at(const Symbols& symbols, FunctionId function, const Position& position) {
  return {function, position.file == FileId::none ? symbols.functions()[function].file : position.file, position.line};
}

LineGroups::LineGroups(const Profile& profile, const FunctionSet& functions) : profile_(profile) {
  absl::flat_hash_map<std::tuple<FunctionId, FileId, std::uint32_t>, Groups::Id> ids;
  const auto add = [&](FunctionId function, const Position& position) {
    std::optional<Groups::Id>& id = line_of_[line_of_.push_back(std::nullopt)];
    if (!functions[function]) return;
    const FunctionLine line = line_at(profile.symbols, function, position);
    const auto [known, is_new] = ids.try_emplace({function, line.file, line.number});
    if (is_new) known->second = lines_.push_back(line);
    id = known->second;
  };
  if (const Graph* const graph = profile.graph()) {
    for (const SelfCost& row : graph->self) add(graph->nodes[row.node].function, row.position);
    for (const Arc& arc : graph->arcs) add(graph->nodes[arc.caller].function, arc.site);
  } else {
    for (const Frame& frame : profile.symbols.frames) add(frame.function, frame.position);
  }
}

GroupCosts LineGroups::costs(const Metric& metric) const {
  GroupCosts costs(lines_.size());
  std::visit([&](const auto& body) { add_costs_in(body, metric, costs); }, profile_.body);
  if (!profile_.has_estimated_paths(metric)) return costs;
  for (GroupCost& cost : costs) cost.is_self_estimated = cost.is_inclusive_estimated = true;
  return costs;
}

void LineGroups::add_costs_in(const Stacks& stacks, const Metric& metric, GroupCosts& costs) const {
  const auto key_of = [&](StackId stack) {
    const std::optional<Groups::Id> line = line_of_[row_of(stacks.table[stack].frame)];
    return line ? row_of(*line) : kNoKey;
  };
  const Column<StackShare> shares = once_per_stack(stacks, metric, key_of);
  for (const std::size_t line : shares.ids()) {
    costs[static_cast<Groups::Id>(line)] = {
        .self = shares[line].self, .inclusive = shares[line].inclusive, .is_present = shares[line].is_present};
  }
}

void LineGroups::add_costs_in(const Graph& graph, const Metric& metric, GroupCosts& costs) const {
  Column<Cost, Groups::Id> outermost(lines_.size());
  std::vector<Nesting> nestings(profile_.symbols.functions().size());
  const auto add = [&](Groups::Id line, const Node& node, Cost cost, const auto& row) {
    add_cost(costs[line].inclusive, cost);
    costs[line].is_present = true;
    costs[line].is_inclusive_estimated |= row.estimated || row.divided;
    if (node.level == Node::kOutermost) add_cost(outermost[line], cost);
    Nesting& nesting = nestings[row_of(node.function)];
    nesting.may_nest |= node.level != Node::kOutermost;
    nesting.lacks_levels |= node.level == Node::kAnyLevel;
    nesting.has_unlisted_calls |= node.may_call_more || row.divided;
    nesting.has_guessed_lines |= node.has_guessed_lines;
  };
  for (const std::size_t row : graph.self.ids()) {
    const std::optional<Groups::Id> line = line_of_[row];
    if (!line) continue;
    const SelfCost& self = graph.self[row];
    const Cost cost = metric.of(graph.self.costs(row));
    add(*line, graph.nodes[self.node], cost, self);
    add_cost(costs[*line].self, cost);
    costs[*line].is_self_estimated |= self.estimated || self.divided;
  }

  const Groups functions = make_groups(profile_.symbols);
  const CallCycles cycles(graph, functions);
  for (const std::size_t row : graph.arcs.ids()) {
    const std::optional<Groups::Id> line = line_of_[graph.self.size() + row];
    if (!line) continue;
    const Arc& arc = graph.arcs[row];
    const Node& caller = graph.nodes[arc.caller];
    add(*line, caller, metric.of(graph.arcs.costs(row)), arc);
    if (cycles.are_joined(functions.of[caller.function], functions.of[graph.nodes[arc.callee].function]))
      nestings[row_of(caller.function)].recursive_lines.push_back(*line);
  }

  std::optional<GroupCosts> function_costs;
  for (std::size_t function = 0; function < nestings.size(); ++function) {
    if (!nestings[function].may_nest || nestings[function].recursive_lines.empty()) continue;
    if (!function_costs) function_costs = group_costs(profile_, metric, functions);
    count_stacks_once(nestings[function], (*function_costs)[static_cast<Groups::Id>(function)], outermost, costs);
  }
  for (const Groups::Id id : costs.ids()) {
    GroupCost& line = costs[id];
    line.is_inclusive_estimated |= nestings[row_of(lines_[id].function)].has_guessed_lines;
    // A pass that took part of an arc can have left any share of the function's cost on this line.
    line.is_self_estimated |= line.is_inclusive_estimated;
    if (line.is_inclusive_estimated && line.self > 0) line.inclusive = std::max(line.inclusive, line.self);
  }
}

}  // namespace profkit
