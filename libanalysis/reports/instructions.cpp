#include "libanalysis/reports/instructions.h"

#include "libanalysis/measure/once_per_stack.h"
#include "libanalysis/model/call_cycles.h"
#include "libanalysis/support/buckets.h"

namespace profkit {
namespace {

/// Gives each address two rows: one for cost that surely is its own, and the next for that of a call that returns
/// there.
class AddressRows {
 public:
  AddressRows(const Profile& profile, FunctionId function)
      : profile_(profile), symbols_(profile.symbols), function_(function) {
    std::visit([&](const auto& body) { find_rows(body); }, profile.body);
  }

  GroupCosts costs(const Metric& metric) const {
    GroupCosts costs(rows.size());
    std::visit([&](const auto& body) { add_costs_in(body, metric, costs); }, profile_.body);
    if (!profile_.has_estimated_paths(metric)) return costs;
    for (GroupCost& cost : costs) cost.is_self_estimated = cost.is_inclusive_estimated = true;
    return costs;
  }

  std::vector<AddressCost> rows;

 private:
  std::size_t row_at(std::uint64_t address, const Position& own_place) {
    const auto [known, is_new] = numbers_.try_emplace(address, rows.size());
    if (is_new) rows.insert(rows.end(), {{address, false, own_place}, {address, true, own_place}});
    return known->second;
  }

  static GroupCost& at(GroupCosts& costs, std::size_t row) { return costs[static_cast<Groups::Id>(row)]; }

  bool is_kernel(FunctionId function) const { return symbols_.details(function).kind == FunctionKind::kernel; }

  /// The first frame of an interrupt has the second key of the address below it.
  void find_rows(const Stacks& stacks) {
    keys_.push_back(kNoKey);
    for (const auto& [parent, id] : std::span(stacks.table.begin() + 1, stacks.table.end())) {
      const Frame& frame = symbols_.frames[id];
      const std::size_t above = keys_[row_of(parent)];
      const bool is_below_own = above != kNoKey && !rows[above].may_be_return;
      std::size_t key = kNoKey;
      if (is_below_own && symbols_.is_inlined_into(id, stacks.table[parent].frame)) {
        key = above;
      } else if (frame.function == function_) {
        key = row_at(frame.position.address, frame.position);
      } else if (is_below_own && is_kernel(frame.function) && !is_kernel(function_)) {
        key = above + 1;
      }
      keys_.push_back(key);
    }
  }

  void add_costs_in(const Stacks& stacks, const Metric& metric, GroupCosts& costs) const {
    Column<StackShare> shares = once_per_stack(stacks, metric, [&](StackId stack) { return keys_[row_of(stack)]; });
    shares.resize(rows.size());
    for (std::size_t row = 0; row < rows.size(); row += 2) {
      at(costs, row).self = shares[row].self;
      at(costs, row).inclusive = shares[row].self + shares[row + 1].inclusive;
      at(costs, row + 1).inclusive = shares[row].inclusive - at(costs, row).inclusive;
    }
    for (const std::size_t index : profile_.hidden_costs.ids()) {
      const HiddenCost& hidden = profile_.hidden_costs[index];
      const auto known = numbers_.find(hidden.site.address);
      const bool is_in_object = symbols_.functions()[hidden.function].object == symbols_.functions()[function_].object;
      if (known == numbers_.end() || !is_in_object || hidden.is_inlined || is_kernel(hidden.callee)) continue;
      GroupCost& own = at(costs, known->second);
      GroupCost& call = at(costs, known->second + 1);
      const Cost moved = std::min(metric.of(profile_.hidden_costs.costs(index)), own.self);
      own = {.self = own.self - moved, .inclusive = own.inclusive - moved};
      call = {.self = call.self + moved, .inclusive = call.inclusive + moved};
    }
  }

  /// For each node, the place in the function at which it was inlined. The function's own have an empty one.
  Column<std::optional<Position>, NodeId> find_members(const Graph& graph) const {
    Column<std::optional<Position>, NodeId> places(graph.nodes.size());
    std::vector<NodeId> pending;
    for (const NodeId id : graph.nodes.ids()) {
      if (graph.nodes[id].function != function_) continue;
      places[id] = Position();
      pending.push_back(id);
    }
    const Buckets arcs_from(graph.nodes.size(), graph.arcs.size(),
                            [&](std::size_t row) { return graph.arcs[row].caller; });
    const ObjectId object = symbols_.functions()[function_].object;
    for (std::size_t next = 0; next < pending.size(); ++next) {
      const NodeId node = pending[next];
      for (const std::uint32_t row : arcs_from[node]) {
        const Arc& arc = graph.arcs[row];
        const Node& callee = graph.nodes[arc.callee];
        if (!callee.is_inlined() || places[arc.callee] || symbols_.functions()[callee.function].object != object)
          continue;
        places[arc.callee] = graph.nodes[node].function == function_ ? arc.site : places[node];
        pending.push_back(arc.callee);
      }
    }
    return places;
  }

  void find_rows(const Graph& graph) {
    const Column<std::optional<Position>, NodeId> places = find_members(graph);
    const auto key_of = [&](NodeId node, const Position& position) {
      const std::optional<Position>& place = places[node];
      return !place ? kNoKey : row_at(position.address, graph.nodes[node].function == function_ ? position : *place);
    };
    for (const SelfCost& row : graph.self) keys_.push_back(key_of(row.node, row.position));
    for (const Arc& arc : graph.arcs) {
      const bool stays_within = graph.nodes[arc.callee].is_inlined() && places[arc.callee];
      keys_.push_back(stays_within ? kNoKey : key_of(arc.caller, arc.site));
    }
  }

  void add_costs_in(const Graph& graph, const Metric& metric, GroupCosts& costs) const {
    for (const std::size_t row : graph.self.ids()) {
      if (keys_[row] == kNoKey) continue;
      GroupCost& cost = at(costs, keys_[row]);
      add_cost(cost.self, metric.of(graph.self.costs(row)));
      cost.inclusive = cost.self;
      cost.is_inclusive_estimated = cost.is_self_estimated |= graph.self[row].estimated || graph.self[row].divided;
    }
    const Groups functions = make_groups(symbols_);
    const CallCycles cycles(graph, functions);
    for (const std::size_t row : graph.arcs.ids()) {
      const std::size_t key = keys_[graph.self.size() + row];
      if (key == kNoKey) continue;
      const Arc& arc = graph.arcs[row];
      GroupCost& cost = at(costs, key);
      // The calls of a nested activation may or may not lie within those of the outermost.
      const std::uint32_t level = graph.nodes[arc.caller].level;
      const bool may_repeat =
          level != Node::kOutermost &&
          cycles.are_joined(functions.of[function_], functions.of[graph.nodes[arc.callee].function]);
      if (!may_repeat || level == Node::kAnyLevel) add_cost(cost.inclusive, metric.of(graph.arcs.costs(row)));
      cost.is_inclusive_estimated |= arc.estimated || arc.divided || may_repeat;
    }
    const Cost total = profile_.whole(metric);
    for (GroupCost& cost : costs) {
      if (cost.is_inclusive_estimated) cost.inclusive = std::min(cost.inclusive, total);
    }
  }

  const Profile& profile_;
  const Symbols& symbols_;
  FunctionId function_;
  std::map<std::uint64_t, std::size_t> numbers_;
  Column<std::size_t> keys_;  // by stack; in a graph by self row, and then by arc
};

}  // namespace

std::vector<AddressCost> address_costs(const Profile& profile, std::span<const MetricColumn> columns,
                                       FunctionId function) {
  const AddressRows all(profile, function);
  const ColumnCosts costs(columns, [&](const Metric& metric) { return all.costs(metric); });
  std::vector<AddressCost> rows;
  for (const Groups::Id id : costs.leading().ids()) {
    if (costs.has_cost(id)) rows.emplace_back(all.rows[row_of(id)]).columns = costs.figures(id);
  }
  std::stable_sort(rows.begin(), rows.end(),
                   [](const AddressCost& a, const AddressCost& b) { return a.address < b.address; });
  return rows;
}

std::map<std::uint64_t, JumpCount> jump_counts(const Profile& profile, FunctionId function) {
  std::map<std::uint64_t, JumpCount> counts;
  const Graph* const graph = profile.graph();
  if (graph == nullptr) return counts;
  const auto& functions = profile.symbols.functions();
  const auto is_in_object = [&](NodeId node) {
    return functions[graph->nodes[node].function].object == functions[function].object;
  };
  for (const Jump& jump : graph->jumps) {
    if (!is_in_object(jump.from)) continue;
    JumpCount& count = counts[jump.source.address];
    add_cost(count.executed, jump.executed);
    add_cost(count.taken, jump.taken);
    count.conditional |= jump.conditional;
    count.is_estimated = profile.metadata.provenance.has_estimated_calls;
  }

  // valgrind leaves out the executions of each block from which the jump was never taken.
  const std::optional<std::size_t> executions = profile.metrics.column_of("Ir");
  std::map<std::uint64_t, Cost> executed;
  for (const std::size_t row : graph->self.ids()) {
    const SelfCost& self = graph->self[row];
    if (executions && is_in_object(self.node) && counts.contains(self.position.address))
      add_cost(executed[self.position.address], graph->self.costs(row)[*executions]);
  }
  for (const auto& [address, count] : executed) counts[address].executed = std::max(counts[address].executed, count);
  return counts;
}

std::string_view Disassembly::source_of(const InstructionRow& row) const {
  const auto file = sources.find(row.file);
  return file != sources.end() && row.line < file->second.lines.size() ? file->second.lines[row.line]
                                                                       : std::string_view();
}

}  // namespace profkit
