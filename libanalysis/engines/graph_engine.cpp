#include <optional>

#include "libanalysis/engines/cut.h"
#include "libanalysis/engines/eliminate.h"
#include "libanalysis/engines/engine.h"
#include "libanalysis/engines/overhead.h"
#include "libanalysis/engines/self_calls.h"

namespace profkit {
namespace {

/// Nodes and arcs keep their numbers until the end, hidden ones too: one elimination guesses less than several in a
/// row, and what is known about each arc carries over from plan to plan.
class GraphEngine : public Engine {
 public:
  GraphEngine(Profile& profile, GraphObserver observer)
      : profile_(profile), graph_(*profile.graph()), observer_(std::move(observer)), hidden_(graph_.nodes.size()) {}

  FunctionSet functions() const override {
    const NodeSet alive = living_nodes();
    FunctionSet present(profile_.symbols.functions().size());
    for (const NodeId node : graph_.nodes.ids()) present[graph_.nodes[node].function] |= alive[node] && !hidden_[node];
    return present;
  }

  void apply(const Plan& plan) override {
    std::visit([&](const auto& step) { run(step); }, plan);
  }

  void finish() override {
    if (observer_) observer_({profile_, hidden_, network(), flows()});
    if (was_cut_) drop_rows_without_cost();
    if (std::find(hidden_.begin(), hidden_.end(), true) != hidden_.end()) eliminate(profile_, hidden_);
    if (std::find(joined_.begin(), joined_.end(), true) != joined_.end()) {
      joined_.resize(profile_.symbols.functions().size());
      remove_self_calls(graph_, joined_);
    }
    replace_nodes(graph_, graph_.nodes);
  }

 private:
  void run(const Splice& plan) {
    for (const NodeId node : graph_.nodes.ids()) hidden_[node] |= plan.hidden[graph_.nodes[node].function];
  }

  void run(const Relabel& plan) {
    const std::size_t count = profile_.symbols.functions().size();
    const FunctionSet present = functions();
    Column<std::uint32_t, FunctionId> members(count);
    joined_.resize(count);
    for (const FunctionId function : plan.replacement.ids()) {
      if (!present[function]) continue;
      const FunctionId replacement = plan.replacement[function];
      ++members[replacement];
      joined_[replacement] |= joined_[function] || (plan.joins_calls && replacement != function);
    }
    for (const NodeId id : graph_.nodes.ids()) {
      Node& node = graph_.nodes[id];
      if (hidden_[id]) continue;
      node.function = plan.replacement[node.function];
      // One member may have called another, which no level records.
      if (members[node.function] > 1) node.level = Node::kAnyLevel;
    }
  }

  void run(const FoldBelow& plan) { cut(plan.marked).fold_below(); }
  void run(const Select& plan) { cut(plan.marked).select(plan.keep); }

  /// No arc joins nodes of different processes or threads, so marking the others drops just them.
  void run(const SelectLabels& plan) {
    NodeSet others;
    for (const Node& node : graph_.nodes) others.push_back(!plan.kept[node.labels]);
    cut(std::move(others)).select(Select::Keep::avoiding);
  }

  void run(const FoldRecursion& plan) {
    if (plan.through_others) throw Error("a call graph does not tell which calls lie between two of one function");
    joined_ = functions();
  }

  void run(const SubtractOverhead& plan) {
    if (was_cut_) throw Error("it needs the recorded call counts; give it before the passes that drop or prune");
    subtract_overhead(graph_, plan);
  }

  static void run(const Stitch& /*plan*/) { throw Error("a call graph has no stacks"); }
  static void run(const SpliceInlined& /*plan*/) {
    throw Error("a call graph has no inlined frames: inlined code already counts for the function around it");
  }
  static void run(const SelectTime& /*plan*/) { throw Error("a call graph has no times"); }

  const Network& network() { return network_ ? *network_ : network_.emplace(graph_); }
  std::vector<Flows>& flows() {
    if (flows_.empty()) flows_ = network().measure(graph_);
    return flows_;
  }

  Cut cut(NodeSet marked) {
    was_cut_ = true;
    return {graph_, network(), flows(), profile_.metrics.default_column(), std::move(marked)};
  }
  Cut cut(const FunctionSet& functions) {
    NodeSet marked;
    for (const NodeId node : graph_.nodes.ids())
      marked.push_back(functions[graph_.nodes[node].function] && !hidden_[node]);
    return cut(std::move(marked));
  }

  bool may_carry_cost(std::size_t edge) const {
    const auto is_nonzero = [&](const Flows& flows) {
      return flows.ranges[edge].low != 0 || flows.ranges[edge].high != 0;
    };
    return std::any_of(flows_.begin(), flows_.end(), is_nonzero);
  }

  NodeSet living_nodes() const {
    NodeSet alive(graph_.nodes.size(), !was_cut_);
    if (!was_cut_) return alive;
    for (const NodeId node : graph_.nodes.ids()) alive[node] = may_carry_cost(network_->self_edge(node));
    for (const std::size_t row : graph_.arcs.ids()) {
      if (may_carry_cost(row)) alive[graph_.arcs[row].caller] = alive[graph_.arcs[row].callee] = true;
    }
    return alive;
  }

  /// A node that may have cost keeps a row, even where the estimate gives it none.
  void drop_rows_without_cost() {
    const NodeSet alive = living_nodes();
    graph_.self.erase_if([&](std::size_t row) { return !any_cost(graph_.self.costs(row)); });
    graph_.arcs.erase_if([&](std::size_t row) { return !any_cost(graph_.arcs.costs(row)); });
    graph_.jumps.erase_if([&](const Jump& jump) { return !alive[jump.from] || !alive[jump.to]; });
    for (const NodeId node : graph_.nodes.ids()) {
      const auto is_open = [&](const Flows& flows) { return !flows.ranges[network_->self_edge(node)].is_exact(); };
      if (alive[node]) graph_.self.add({node, std::any_of(flows_.begin(), flows_.end(), is_open)});
    }
  }

  Profile& profile_;
  Graph& graph_;
  GraphObserver observer_;
  NodeSet hidden_;
  FunctionSet joined_;  // those that are not to call themselves
  std::optional<Network> network_;
  std::vector<Flows> flows_;
  bool was_cut_ = false;
};

}  // namespace

std::unique_ptr<Engine> make_graph_engine(Profile& profile, GraphObserver observer) {
  return std::make_unique<GraphEngine>(profile, std::move(observer));
}

}  // namespace profkit
