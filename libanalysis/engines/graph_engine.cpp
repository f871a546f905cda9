#include "libanalysis/attribution/bounds.h"
#include "libanalysis/attribution/eliminate.h"
#include "libanalysis/attribution/filtered_graph.h"
#include "libanalysis/attribution/hidden_callees.h"
#include "libanalysis/attribution/hidden_lines.h"
#include "libanalysis/attribution/merge_inlined.h"
#include "libanalysis/attribution/self_calls.h"
#include "libanalysis/engines/engine.h"
#include "libanalysis/engines/overhead.h"
#include "libanalysis/flow/balance_check.h"
#include "libanalysis/model/call_order.h"

namespace profkit {
namespace {

/// Hidden nodes stay until the end, since one elimination guesses less than several in a row.
class GraphEngine : public Engine {
 public:
  GraphEngine(Profile& profile, EngineOptions options)
      : profile_(profile),
        options_(options),
        graph_(*profile.graph()),
        hidden_(graph_.nodes.size()),
        first_nodes_(graph_.nodes) {}

  FunctionSet functions() const override {
    const NodeSet alive = filtered_ ? filtered_->living_nodes() : NodeSet(graph_.nodes.size(), true);
    FunctionSet present(profile_.symbols.functions().size());
    for (const NodeId node : graph_.nodes.ids()) present[graph_.nodes[node].function] |= alive[node] && !hidden_[node];
    return present;
  }

  bool apply(const Plan& plan) override {
    return std::visit([&](const auto& step) { return run(step); }, plan);
  }

  std::optional<PendingGraph> pending() override {
    Column<FunctionId, NodeId> functions;
    for (const Node& node : first_nodes_) functions.push_back(node.function);
    const bool was_estimated = filtered_ ? was_estimated_ : has_estimates(graph_);
    if (filtered_)
      return PendingGraph{graph_,        hidden_, filtered_->network(), filtered_->costs(), std::move(functions),
                          was_estimated, cut_at_};
    Graph graph = graph_;
    merge_hidden_inlined(graph, hidden_);
    const Network network(graph);
    std::vector<EdgeCosts> costs = network.measure(graph);
    return PendingGraph{std::move(graph), hidden_, network, std::move(costs), std::move(functions), was_estimated};
  }

  bool finish() override {
    if (filtered_ && !was_estimated_ && has_estimates(graph_))
      ranges_ = start_quick_ranges(profile_, hidden_, filtered_->network(), filtered_->costs());
    if (filtered_) filtered_->drop_dead_rows();
    // Which arcs an earlier estimate left out is no longer known.
    const auto may_call_more = [](const Node& node) { return node.may_call_more; };
    const bool has_old_gaps =
        std::any_of(graph_.nodes.begin(), graph_.nodes.end(), may_call_more) || has_divided_rows(graph_);
    const BalanceCheck check(graph_);
    HiddenLines lines(profile_, hidden_files_);
    const bool has_guessed = has_any(hidden_) && remove_hidden_nodes();
    lines.move_the_rest();
    check.require_same_balance(graph_, hidden_);
    if (has_any(joined_)) {
      joined_.resize(profile_.symbols.functions().size());
      remove_self_calls(graph_, joined_);
    }
    may_have_equal_nodes() ? replace_nodes(graph_, graph_.nodes) : drop_unused_nodes(graph_);
    if (has_old_gaps) doubt_all_open_pairs(graph_, profile_.symbols.functions().size());
    check.require_same_total(graph_);
    if (ranges_.valid()) keep_ranges(profile_, ranges_.get());
    return has_guessed;
  }

 private:
  /// They were all different, and finding those that now are not takes long.
  bool may_have_equal_nodes() const {
    if (graph_.nodes.size() < first_nodes_.size()) return true;
    FunctionSet was_there(profile_.symbols.functions().size());
    for (const NodeId id : first_nodes_.ids()) {
      if (graph_.nodes[id].without_marks() != first_nodes_[id].without_marks()) return true;
      was_there[first_nodes_[id].function] = true;
    }
    const auto is_repeat = [&](const Node& node) { return std::exchange(was_there[node.function], true); };
    return std::any_of(graph_.nodes.begin() + first_nodes_.size(), graph_.nodes.end(), is_repeat);
  }

  /// The ranges of marked rows are only stand-ins.
  bool is_unmarked() const {
    return !profile_.metadata.provenance.has_estimated_paths && !has_estimates(graph_) && !has_divided_rows(graph_);
  }

  /// Returns whether it had to guess.
  bool remove_hidden_nodes() {
    std::optional<HiddenCallees> callees;
    if (options_.keeps_hidden_costs) callees.emplace(graph_, hidden_);
    merge_hidden_inlined(graph_, hidden_);
    const auto before_guessing = [&] {
      if (ranges_.valid() || !is_unmarked()) return;
      Network network(graph_);
      std::vector<EdgeCosts> costs = network.measure(graph_);
      ranges_ = start_quick_ranges(profile_, hidden_, std::move(network), std::move(costs));
    };
    const bool has_guessed = eliminate(profile_, hidden_, {.before_guessing = before_guessing});
    if (callees) profile_.hidden_costs = std::move(*callees).costs_in(graph_);
    return has_guessed;
  }

  bool run(const Splice& plan) {
    for (const NodeId node : graph_.nodes.ids()) hidden_[node] |= plan.hidden[graph_.nodes[node].function];
    hidden_files_.resize(profile_.symbols.files.size());
    for (const FileId file : plan.hidden_files.ids()) hidden_files_[file] |= plan.hidden_files[file];
    return false;
  }

  bool run(const SpliceInlined& plan) {
    for (const NodeId id : graph_.nodes.ids())
      hidden_[id] |= graph_.nodes[id].is_inlined() && plan.hides(graph_.nodes[id].function);
    return false;
  }

  bool run(const Relabel& plan) {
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
    return false;
  }

  bool run(const FoldBelow& plan) { return filter(visible_nodes_of(plan.marked), KeptStacks::up_to); }
  bool run(const Select& plan) { return filter(visible_nodes_of(plan.marked), plan.keep); }

  /// No arc joins nodes of different processes or threads, so marking the others drops just them.
  bool run(const SelectLabels& plan) {
    NodeSet others;
    for (const Node& node : graph_.nodes) others.push_back(!plan.kept[node.labels]);
    return filter(others, KeptStacks::avoiding);
  }

  bool run(const FoldRecursion& plan) {
    if (plan.through_others) throw Error("a call graph does not tell which calls lie between two of one function");
    joined_ = functions();
    return false;
  }

  bool run(const SubtractOverhead& plan) {
    if (filtered_) throw Error("it needs the recorded call counts; give it before the passes that drop or prune");
    const std::vector<Cost> before = profile_.totals();
    subtract_overhead(graph_, plan);
    const bool has_changed = profile_.totals() != before;
    profile_.metadata.provenance.has_estimated_total |= has_changed;
    return has_changed;
  }

  static bool run(const Stitch& /*plan*/) { throw Error("a call graph has no stacks"); }

  static bool run(const SelectTime& /*plan*/) { throw Error("a call graph has no times"); }

  NodeSet visible_nodes_of(const FunctionSet& functions) const {
    NodeSet nodes;
    for (const NodeId node : graph_.nodes.ids())
      nodes.push_back(functions[graph_.nodes[node].function] && !hidden_[node]);
    return nodes;
  }

  bool filter(const NodeSet& marked, KeptStacks kept) {
    if (!filtered_) was_estimated_ = !is_unmarked();
    cut_at_.resize(marked.size());
    for (const NodeId node : marked.ids()) cut_at_[node] |= marked[node];
    FilteredGraph& filtered = filtered_ ? *filtered_ : filtered_.emplace(profile_);
    const BalanceCheck check(graph_);
    const bool has_estimated = filtered.filter(marked, kept);
    BalanceCheck::require_balance(filtered.network(), filtered.costs());
    if (kept == KeptStacks::up_to) check.require_same_total(graph_);
    return has_estimated;
  }

  Profile& profile_;
  EngineOptions options_;
  Graph& graph_;
  NodeSet hidden_;
  Column<Node, NodeId> first_nodes_;
  FileSet hidden_files_;
  FunctionSet joined_;  // those that are not to call themselves
  std::optional<FilteredGraph> filtered_;
  bool was_estimated_ = false;  // before the first filter
  NodeSet cut_at_;
  std::future<std::vector<Column<FunctionRanges, FunctionId>>> ranges_;
};

}  // namespace

std::unique_ptr<Engine> make_graph_engine(Profile& profile, EngineOptions options) {
  put_in_call_order(*profile.graph());
  return std::make_unique<GraphEngine>(profile, options);
}

}  // namespace profkit
