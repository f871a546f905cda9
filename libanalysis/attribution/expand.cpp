#include "libanalysis/attribution/expand.h"

#include "libanalysis/attribution/estimate.h"
#include "libanalysis/attribution/round_shares.h"
#include "libanalysis/support/buckets.h"
#include "libanalysis/support/callers_first.h"
#include "libanalysis/support/job_control.h"

namespace profkit {
namespace {

/// Cost on its way into a node, and the stack that it comes from.
struct Parcel {
  StackId caller{};
  std::int64_t calls = 0;
  std::optional<std::uint32_t> arc{};
};

/// The parcels that wait at each node, in the order of their arrival.
class WaitingParcels {
 public:
  WaitingParcels(std::size_t node_count, std::size_t width) : parcels_(width), latest_(node_count, kNone) {}

  void add(NodeId node, const Parcel& parcel, std::span<const Cost> costs) {
    earlier_.push_back(std::exchange(latest_[node], static_cast<std::uint32_t>(parcels_.size())));
    parcels_.add(parcel, costs);
  }

  bool has_any(NodeId node) const { return latest_[node] != kNone; }
  bool has_one(NodeId node) const { return has_any(node) && earlier_[latest_[node]] == kNone; }
  /// Valid until the next is added.
  std::span<const Cost> latest_costs(NodeId node) const { return parcels_.costs(latest_[node]); }

  double sum(NodeId node, std::size_t metric) const {
    double sum = 0;
    for (std::uint32_t row = latest_[node]; row != kNone; row = earlier_[row])
      sum += std::abs(static_cast<double>(parcels_.costs(row)[metric]));
    return sum;
  }

  Parcel take_only(NodeId node) { return parcels_[std::exchange(latest_[node], kNone)]; }

  CostTable<Parcel> take_all(NodeId node) {
    std::vector<std::uint32_t> rows;
    for (std::uint32_t row = std::exchange(latest_[node], kNone); row != kNone; row = earlier_[row])
      rows.push_back(row);
    CostTable<Parcel> all(parcels_.width());
    for (auto row = rows.rbegin(); row != rows.rend(); ++row) all.add(parcels_[*row], parcels_.costs(*row));
    return all;
  }

 private:
  static constexpr std::uint32_t kNone = ~0U;

  CostTable<Parcel> parcels_;
  Column<std::uint32_t> earlier_;
  Column<std::uint32_t, NodeId> latest_;
};

/// Sends parcels down from the roots. Each node splits those that have arrived among its self cost and what is left
/// of its arcs. Nodes on a cycle are visited again and again, each time with part of their cost still to come.
class Expander {
 public:
  Expander(const Graph& graph, const Symbols& symbols, InternTable<Frame, FrameId>& frames, std::size_t guide,
           PathDetail detail)
      : graph_(graph),
        symbols_(symbols),
        frame_table_(frames),
        guide_(guide),
        detail_(detail),
        arcs_(graph.arcs),
        arcs_of_(graph.nodes.size(), graph.arcs.size(), [&](std::size_t row) { return graph.arcs[row].caller; }),
        arrived_(graph.nodes.size(), width_) {
    double total = 0;
    for (const std::size_t row : graph.self.ids()) {
      add_costs(self_[graph.self[row].node], graph.self.costs(row));
      total += std::abs(static_cast<double>(graph.self.costs(row)[guide]));
    }
    // Far finer than a picture, yet in proportion to the graph.
    constexpr double kFineParts = 25'000, kCoarseParts = 5'000;
    least_parcel_ = total / (detail == PathDetail::fine ? kFineParts : kCoarseParts);
    std::vector<std::optional<FrameId>> known(2 * symbols.functions().size());
    for (const Node& node : graph.nodes) {
      std::optional<FrameId>& frame = known[2 * row_of(node.function) + (node.is_inlined() ? 1 : 0)];
      if (!frame) frame = frames.intern({.function = node.function, .inlined = node.is_inlined()});
      frames_.push_back(*frame);
    }
    for (const Arc& arc : graph.arcs) {
      if (arc.caller != arc.callee) calls_to_come_[arc.callee] += arc.calls;
    }
  }

  bool is_estimated() const { return is_estimated_; }

  Stacks run() {
    constexpr int kMostSweeps = 30;
    for (const NodeId node : graph_.nodes.ids()) {
      scratch_.assign(unspent_[node].begin(), unspent_[node].end());
      for (Cost& cost : scratch_) cost = std::max<Cost>(cost, 0);
      if (any_cost(scratch_)) arrived_.add(node, {}, scratch_);
      for (Cost& cost : unspent_[node]) cost = std::max<Cost>(-cost, 0);
    }
    const std::vector<NodeId> order = callers_first<NodeId>(
        graph_.nodes.size(), arcs_of_, [&](NodeId node) { return arrived_.has_any(node); },
        [&](std::uint32_t arc) { return arcs_[arc].callee; });
    const std::size_t most_stacks = 100'000 + 8 * arcs_.size();
    constexpr std::size_t kStepsToCoarsest = 16;
    std::size_t coarser_from = 2 * most_stacks;
    for (int sweep = 0; sweep < kMostSweeps && stacks_.table().size() < most_stacks; ++sweep) {
      for (const NodeId node : order) {
        // Down a long chain, the paths of all callers would each get a copy of it.
        if (stacks_.table().size() > coarser_from) {
          least_parcel_ *= 2;
          coarser_from += most_stacks / kStepsToCoarsest;
        }
        if (is_all_in_one_parcel(node)) {
          pass_on_whole(node);
        } else if (arrived_.has_any(node) &&
                   (detail_ == PathDetail::fine || arrived_.sum(node, guide_) >= least_parcel_)) {
          visit(node);
        }
      }
    }
    place_the_rest(order);
    return {std::move(stacks_).finish(), std::move(samples_).finish()};
  }

 private:
  double weight(std::span<const Cost> costs) const { return std::abs(static_cast<double>(costs[guide_])); }
  FunctionId function_at(StackId stack) const { return frame_table_[stacks_.table()[stack].frame].function; }

  /// Joins the parcels from one stack, and bundles the small ones from one function. A bundle takes the stack of one of
  /// its parcels, picked evenly by cost, so that no part of the tree loses its small paths to another.
  CostTable<Parcel> joined(const CostTable<Parcel>& parcels) {
    struct Place {
      std::size_t source;
      double less_weight;  // 0 for all small ones, which then lie beside their relatives
      StackId caller;
      std::size_t row;
      auto key() const { return std::tie(source, less_weight, caller, row); }
    };
    std::vector<Place> order;
    for (const std::size_t row : parcels.ids()) {
      const StackId caller = parcels[row].caller;
      const double own = weight(parcels.costs(row));
      order.push_back(
          {caller == StackId::none ? 0 : row_of(function_at(caller)) + 1, own < least_parcel_ ? 0 : -own, caller, row});
    }
    std::sort(order.begin(), order.end(), [](const Place& a, const Place& b) { return a.key() < b.key(); });
    CostTable<Parcel> result(width_);
    slot_of_.resize(stacks_.table().size());
    double bundled = 0;
    for (std::size_t at = 0; at < order.size(); ++at) {
      const auto [source, less_weight, caller, row] = order[at];
      const bool is_first = at == 0 || order[at - 1].source != source;
      if (is_first) bundled = least_parcel_ / 2;
      std::uint32_t& slot = slot_of_[caller];
      const bool is_known = slot < result.size() && result[slot].caller == caller;
      if (!is_known && less_weight == 0) bundled += weight(parcels.costs(row));
      const bool is_picked = bundled >= least_parcel_;
      if (is_picked) bundled -= least_parcel_;
      if (!is_known && (is_first || is_picked || less_weight < 0)) {
        slot = static_cast<std::uint32_t>(result.size());
        result.add(parcels[row], parcels.costs(row));
        continue;
      }
      is_estimated_ |= !is_known;
      const std::size_t target = is_known ? slot : result.size() - 1;
      result[target].calls += parcels[row].calls;
      add_costs(result.costs(target), parcels.costs(row));
    }
    return result;
  }

  /// On a further visit, a stack that has been here twice goes back to its second time.
  StackId stack_for(NodeId node, StackId caller) {
    const bool may_go_back = best_stack_[node] != StackId::none && graph_.nodes[node].context == StringId::none;
    const StackTable& table = stacks_.table();
    const FrameId frame = frames_[node];
    StackId latest = StackId::none;
    int steps_left = may_go_back ? 300 : 0;  // a longer way round is rare, and looking for it would take quadratic time
    for (StackId at = caller; at != StackId::none && steps_left-- > 0; at = table[at].parent) {
      if (table[at].frame != frame) continue;
      if (latest != StackId::none) return latest;
      latest = at;
    }
    return stacks_.push(caller, frame);
  }

  Calls flow(const Parcel& parcel, std::span<const Cost> costs) const {
    const std::optional<NodeId> caller = parcel.arc ? std::optional(arcs_[*parcel.arc].caller) : std::nullopt;
    return evidence_.flow(costs, parcel.calls, caller, parcel.arc);
  }

  /// The stand-in for hidden roots is no caller worth drawing.
  StackId caller_for(NodeId node, StackId stack) const {
    const bool is_stand_in = stacks_.table()[stack].parent == StackId::none &&
                             symbols_.name(graph_.nodes[node].function) == kNoVisibleCallerName;
    return is_stand_in ? StackId::none : stack;
  }

  bool is_all_in_one_parcel(NodeId node) {
    if (!arrived_.has_one(node) || any_cost(unspent_[node])) return false;
    scratch_.assign(self_[node].begin(), self_[node].end());
    for (const std::uint32_t arc : arcs_of_[node]) {
      if (arcs_[arc].callee == node) return false;
      add_costs(scratch_, arcs_.costs(arc));
    }
    return std::equal(scratch_.begin(), scratch_.end(), arrived_.latest_costs(node).begin());
  }

  /// There is nothing to estimate. With contexts, that holds for nearly all nodes.
  void pass_on_whole(NodeId node) {
    const Parcel parcel = arrived_.take_only(node);
    const StackId stack = stack_for(node, parcel.caller);
    calls_to_come_[node] -= parcel.calls;
    for (const std::uint32_t arc : arcs_of_[node]) {
      const std::span<Cost> costs = arcs_.costs(arc);
      if (!any_cost(costs)) continue;
      arrived_.add(arcs_[arc].callee, {caller_for(node, stack), std::exchange(arcs_[arc].calls, 0), arc}, costs);
      std::fill(costs.begin(), costs.end(), 0);
    }
    spend_the_rest(node, stack);
    if (best_stack_[node] == StackId::none) best_stack_[node] = stack;
  }

  void visit(NodeId node) {
    stop_if_cancelled();
    const CostTable<Parcel> parcels = joined(arrived_.take_all(node));
    std::vector<std::uint32_t> arcs;
    std::vector<std::int64_t> calls;
    CostMatrix out(width_);
    std::vector<Cost> to_come(self_[node].begin(), self_[node].end());
    for (const std::uint32_t arc : arcs_of_[node]) {
      is_estimated_ |= arcs_[arc].callee == node;  // how deep it went is lost
      if (arcs_[arc].callee == node || !any_cost(arcs_.costs(arc))) continue;
      arcs.push_back(arc);
      calls.push_back(arcs_[arc].calls);
      add_costs(out.add_row(), arcs_.costs(arc));
      add_costs(to_come, arcs_.costs(arc));
    }
    if (any_cost(unspent_[node])) {
      calls.push_back(0);
      add_costs(out.add_row(), unspent_[node]);
      add_costs(to_come, unspent_[node]);
    }
    CostMatrix in(width_);
    for (const std::size_t row : parcels.ids()) {
      add_costs(in.add_row(), parcels.costs(row));
      for (std::size_t metric = 0; metric < width_; ++metric) to_come[metric] -= parcels.costs(row)[metric];
      calls_to_come_[node] -= parcels[row].calls;
    }
    if (any_cost(to_come)) add_costs(in.add_row(), to_come);

    Junction junction{evidence_, node};
    std::vector<StackId> stacks;
    for (const std::size_t row : parcels.ids()) {
      stacks.push_back(stack_for(node, parcels[row].caller));
      junction.in.push_back(flow(parcels[row], in[row]));
    }
    if (in.size() > parcels.size()) junction.in.push_back(flow({.calls = calls_to_come_[node]}, in[parcels.size()]));
    for (std::size_t column = 0; column < arcs.size(); ++column)
      junction.out.push_back(evidence_.flow(out[column], calls[column], arcs_[arcs[column]].callee, arcs[column]));
    if (out.size() > arcs.size()) junction.out.push_back(flow({}, out[arcs.size()]));
    is_estimated_ |= in.size() > 1 && out.size() + (any_cost(self_[node]) ? 1 : 0) > 1;
    const CostTable<Cell> cells = round_shares(estimate_shares(junction), in, out, calls, guide_);
    send_on(node, cells, arcs, stacks);
    for (const std::size_t row : parcels.ids()) spend(node, stacks[row], in[row]);
    if (best_stack_[node] == StackId::none) {
      const auto is_lighter = [](const Calls& a, const Calls& b) { return a.cost < b.cost; };
      const std::span<const Calls> arrived = std::span(junction.in).first(parcels.size());
      best_stack_[node] = stacks[static_cast<std::size_t>(std::max_element(arrived.begin(), arrived.end(), is_lighter) -
                                                          arrived.begin())];
    }
  }

  static void subtract(std::span<Cost> from, std::span<const Cost> costs) {
    for (std::size_t metric = 0; metric < costs.size(); ++metric) from[metric] -= costs[metric];
  }

  void send_on(NodeId node, const CostTable<Cell>& cells, const std::vector<std::uint32_t>& arcs,
               const std::vector<StackId>& stacks) {
    for (const std::size_t row : cells.ids()) {
      const auto [from, column, calls] = cells[row];
      if (from == stacks.size() || !any_cost(cells.costs(row))) continue;
      subtract(column < arcs.size() ? arcs_.costs(arcs[column]) : unspent_[node], cells.costs(row));
      if (column == arcs.size()) continue;
      arcs_[arcs[column]].calls -= calls;
      arrived_.add(arcs_[arcs[column]].callee, {caller_for(node, stacks[from]), calls, arcs[column]}, cells.costs(row));
    }
  }

  void spend(NodeId node, StackId stack, std::span<const Cost> costs) {
    if (!any_cost(costs)) return;
    add_costs(samples_.costs_of({stack, graph_.nodes[node].labels}), costs);
    subtract(self_[node], costs);
  }

  void spend_the_rest(NodeId node, StackId stack) {
    scratch_.assign(self_[node].begin(), self_[node].end());
    spend(node, stack, scratch_);
  }

  /// What is still going round in cycles is given up. The self cost that it would have become goes to the likeliest
  /// path.
  void place_the_rest(const std::vector<NodeId>& order) {
    for (const NodeId node : order) {
      if (best_stack_[node] == StackId::none) best_stack_[node] = stacks_.push(StackId::none, frames_[node]);
      for (const std::uint32_t arc : arcs_of_[node]) {
        StackId& below = best_stack_[arcs_[arc].callee];
        if (below == StackId::none)
          below = stacks_.push(caller_for(node, best_stack_[node]), frames_[arcs_[arc].callee]);
      }
      is_estimated_ |= any_cost(self_[node]);
      spend_the_rest(node, best_stack_[node]);
    }
  }

  const Graph& graph_;
  const Symbols& symbols_;
  const InternTable<Frame, FrameId>& frame_table_;
  std::size_t guide_;
  PathDetail detail_;
  std::size_t width_ = graph_.self.width();
  CallEvidence evidence_{graph_, symbols_, guide_};
  double least_parcel_ = 0;
  bool is_estimated_ = false;
  Column<FrameId, NodeId> frames_;

  // What no parcel has used yet.
  CostTable<Arc> arcs_;
  CostMatrix self_{width_, graph_.nodes.size()};
  CostMatrix unspent_ = entering_costs(graph_);
  Column<std::int64_t, NodeId> calls_to_come_{graph_.nodes.size()};

  const Buckets arcs_of_;
  WaitingParcels arrived_;
  std::vector<Cost> scratch_;
  Column<std::uint32_t, StackId> slot_of_;  // in the parcels being joined, if it is right
  Column<StackId, NodeId> best_stack_{graph_.nodes.size()};
  StackTableBuilder stacks_;
  SampleTableBuilder samples_{width_};
};

}  // namespace

Expansion expand(const Profile& profile, std::size_t guide, PathDetail detail) {
  InternTable<Frame, FrameId> frames = profile.symbols.frames;
  Expander expander(*profile.graph(), profile.symbols, frames, guide, detail);
  Stacks stacks = expander.run();
  return {std::move(frames), std::move(stacks), expander.is_estimated()};
}

Profile expanded(const Profile& profile, const std::string& metric, Log& log) {
  if (profile.graph() == nullptr) return profile;
  Profile result{profile.symbols, profile.metrics, profile.metadata, {}};
  const Graph& graph = *profile.graph();
  Expansion expansion = expand(profile, profile.metrics.find(metric).terms.front().column, PathDetail::fine);
  result.symbols.frames = std::move(expansion.frames);
  result.body = std::move(expansion.stacks);
  Provenance& provenance = result.metadata.provenance;
  provenance.has_estimated_calls = false;  // stacks have none
  const NodeSet has_guessed_share = nodes_with_guessed_shares(graph);
  if (expansion.is_estimated || has_estimates(graph) || has_any(has_guessed_share)) {
    provenance.has_estimated_paths = true;
    log.note("the call paths are estimated, since a call graph does not hold them; self costs are unchanged");
  }
  provenance.has_estimated_self |=
      std::any_of(graph.self.begin(), graph.self.end(), [](const SelfCost& row) { return row.estimated; });
  return result;
}

}  // namespace profkit
