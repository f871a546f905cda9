#include "formats/pstats/call_flow.h"

#include <array>

#include "libanalysis/flow/max_flow.h"
#include "libanalysis/support/apportion.h"
#include "libanalysis/support/digraph.h"

namespace profkit::pstats {
namespace {

class FlowBuilder {
 public:
  FlowBuilder(Stats stats, const Symbols& symbols)
      : stats_(std::move(stats)), symbols_(symbols), sums_(stats_.entries.size()) {}

  Graph run() && {
    std::vector<Digraph::Edge> edges;
    edges.reserve(stats_.calls.size());
    for (const Stats::Call& call : stats_.calls) edges.emplace_back(call.caller, call.callee);
    cycles_ = Digraph(stats_.entries.size(), edges).components();
    add_up();
    balance_cycles();
    for (std::uint32_t entry = 0; entry < stats_.entries.size(); ++entry) add_nodes(entry);
    for (const Stats::Call& call : stats_.calls) add_arcs(call);
    even_out_rounding();
    return std::move(graph_);
  }

 private:
  struct Sums {
    Cost spent = 0, from_outside = 0, from_cycle = 0;
    std::int64_t listed_calls = 0, calls_from_outside = 0, calls_from_cycle = 0;
    std::array<NodeId, 2> nodes{};    // for outermost calls, and for nested ones
    std::array<double, 2> weights{};  // their shares of what it spends
    Cost outermost_from_cycle = 0;
  };

  bool is_in_cycle(const Stats::Call& call) const { return cycles_[call.caller] == cycles_[call.callee]; }

  void add_up() {
    for (std::size_t entry = 0; entry < sums_.size(); ++entry) sums_[entry] = {.spent = stats_.entries[entry].self};
    for (const Stats::Call& call : stats_.calls) {
      Sums& callee = sums_[call.callee];
      add_cost(sums_[call.caller].spent, call.cost);
      add_cost(is_in_cycle(call) ? callee.from_cycle : callee.from_outside, call.cost);
      add_cost(is_in_cycle(call) ? callee.calls_from_cycle : callee.calls_from_outside, call.calls);
      add_cost(callee.listed_calls, call.calls);
    }
    // Profiling began in a function that has more calls than its callers list.
    for (std::size_t entry = 0; entry < sums_.size(); ++entry) {
      Sums& own = sums_[entry];
      if (stats_.entries[entry].calls <= own.listed_calls) continue;
      own.from_outside = std::max(own.from_outside, own.spent - own.from_cycle);
    }
  }

  /// Nested calls can only add to what an arc records. This adds, along short paths, what makes each function spend
  /// what it receives.
  void balance_cycles() {
    const auto count = static_cast<MaxFlow::Vertex>(sums_.size());
    const MaxFlow::Vertex source = count, sink = count + 1;
    std::vector<MaxFlow::Edge> edges;
    Cost all = 0;
    for (const Sums& own : sums_) add_cost(all, multiply_cost(own.spent, 2));
    for (const Stats::Call& call : stats_.calls)
      edges.push_back({call.caller, call.callee, is_in_cycle(call) ? all : 0});
    for (MaxFlow::Vertex entry = 0; entry < count; ++entry) {
      const Sums& own = sums_[entry];
      const bool is_root = stats_.entries[entry].calls > own.listed_calls;
      const Cost received =
          (is_root ? std::max(own.from_outside, stats_.entries[entry].inclusive) : own.from_outside) + own.from_cycle;
      if (own.calls_from_cycle == 0 || received == own.spent) continue;
      edges.push_back(received > own.spent ? MaxFlow::Edge{source, entry, received - own.spent}
                                           : MaxFlow::Edge{entry, sink, own.spent - received});
    }
    MaxFlow flow(count + 2, edges);
    flow.push(source, sink);
    for (std::size_t call = 0; call < stats_.calls.size(); ++call) add_cost(stats_.calls[call].cost, flow.flow(call));
    add_up();
  }

  void add_nodes(std::uint32_t index) {
    const Stats::Entry& entry = stats_.entries[index];
    Sums& own = sums_[index];
    // Balancing may have led more through a function than it ever had, though it was never entered twice.
    const bool is_nested =
        own.calls_from_cycle > 0 && (entry.calls > entry.outermost_calls || own.spent > entry.inclusive);
    const Cost outermost = is_nested ? std::min(entry.inclusive, own.spent) : own.spent;
    own.weights = {static_cast<double>(std::max<Cost>(outermost, 1)), static_cast<double>(own.spent - outermost)};
    own.outermost_from_cycle =
        is_nested ? std::clamp<Cost>(outermost - own.from_outside, 0, own.from_cycle) : own.from_cycle;
    own.nodes[0] = own.nodes[1] = graph_.nodes.push_back({entry.function, Node::kOutermost});
    if (is_nested) own.nodes[1] = graph_.nodes.push_back({entry.function, Node::kOutermost + 1});
    const Position position{symbols_.functions()[entry.function].file, entry.line};
    apportion(
        entry.self, is_nested ? 2 : 1, [&](std::size_t level) { return own.weights[level]; },
        [&](std::size_t level, Cost cost) {
          graph_.self.add({.node = own.nodes[level], .position = position})[0] = cost;
        });
  }

  /// Each level of the caller calls each level of the callee, in proportion.
  void add_arcs(const Stats::Call& call) {
    const Sums& caller = sums_[call.caller];
    const Sums& callee = sums_[call.callee];
    const Stats::Entry& from = stats_.entries[call.caller];
    const auto outermost = static_cast<double>(callee.outermost_from_cycle);
    const double to_nested = is_in_cycle(call) ? static_cast<double>(callee.from_cycle) - outermost : 0;
    const std::array to_levels{to_nested > 0 ? outermost : 1, to_nested};
    std::vector<std::pair<Arc, double>> arcs;
    for (const std::size_t level : {0UL, 1UL}) {
      for (const std::size_t its_level : {0UL, 1UL}) {
        const double weight = caller.weights[level] * to_levels[its_level];
        // A function that calls itself is on the stack by then.
        const NodeId target = callee.nodes[call.caller == call.callee ? 1 : its_level];
        const Arc arc{.caller = caller.nodes[level],
                      .callee = target,
                      .site = {symbols_.functions()[from.function].file, from.line},
                      .estimated = is_in_cycle(call)};
        if (weight > 0) arcs.emplace_back(arc, weight);
      }
    }
    const auto weight_of = [&](std::size_t index) { return arcs[index].second; };
    apportion(call.calls, arcs.size(), weight_of,
              [&](std::size_t index, std::int64_t calls) { arcs[index].first.calls = calls; });
    apportion(call.cost, arcs.size(), weight_of,
              [&](std::size_t index, Cost cost) { graph_.arcs.add(arcs[index].first)[0] = cost; });
  }

  /// Moves a few nanoseconds of self time between a function's levels, so that the nested one spends what it receives.
  void even_out_rounding() {
    const CostMatrix entering = entering_costs(graph_);
    for (std::size_t row = 1; row < graph_.self.size(); ++row) {
      const NodeId node = graph_.self[row].node;
      if (graph_.nodes[node].level == Node::kOutermost) continue;
      Cost& outermost = graph_.self.costs(row - 1)[0];
      Cost& nested = graph_.self.costs(row)[0];
      const Cost moved = std::clamp(entering[node][0], -outermost, nested);
      outermost += moved;
      nested -= moved;
    }
  }

  Stats stats_;
  const Symbols& symbols_;
  std::vector<Sums> sums_;
  Column<std::uint32_t> cycles_;
  Graph graph_{1};
};

}  // namespace

Graph balanced_graph(Stats stats, const Symbols& symbols) { return FlowBuilder(std::move(stats), symbols).run(); }

}  // namespace profkit::pstats
