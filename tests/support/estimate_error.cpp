#include "tests/support/estimate_error.h"

#include <map>

#include "libanalysis/attribution/eliminate.h"
#include "libanalysis/attribution/filtered_graph.h"

namespace profkit {
namespace {

/// Self costs and arcs by function.
struct FunctionCosts {
  using Table = std::map<std::pair<FunctionId, FunctionId>, Cost>;

  FunctionCosts() = default;
  explicit FunctionCosts(const Profile& profile) {
    const Graph& graph = *profile.graph();
    const std::size_t metric = profile.metrics.default_column();
    const auto function = [&](NodeId node) { return graph.nodes[node].function; };
    for (const std::size_t row : graph.self.ids())
      add_self(function(graph.self[row].node), graph.self.costs(row)[metric]);
    for (const std::size_t row : graph.arcs.ids())
      add_arc(function(graph.arcs[row].caller), function(graph.arcs[row].callee), graph.arcs.costs(row)[metric]);
  }

  void add_self(FunctionId function, Cost cost) { self[{function, function}] += cost; }
  /// Contexts do not tell how often a function called itself.
  void add_arc(FunctionId caller, FunctionId callee, Cost cost) {
    if (caller != callee && cost != 0) arcs[{caller, callee}] += cost;
  }

  Table self, arcs;
};

double misplaced(FunctionCosts::Table estimate, const FunctionCosts::Table& truth) {
  for (const auto& [key, cost] : truth) estimate[key] -= cost;
  double sum = 0;
  for (const auto& [key, difference] : estimate) sum += std::abs(static_cast<double>(difference));
  return sum / 2;
}

EstimateError error_between(const FunctionCosts& estimate, const FunctionCosts& truth) {
  return {misplaced(estimate.self, truth.self), misplaced(estimate.arcs, truth.arcs),
          static_cast<double>(estimate.arcs.size()) / static_cast<double>(truth.arcs.size())};
}

}  // namespace

NodeSet nodes_of(const ContextTree& run, const FunctionSet& functions) {
  NodeSet nodes;
  for (const Node& node : run.flat.graph()->nodes) nodes.push_back(functions[node.function]);
  return nodes;
}

EstimateError hiding_error(const ContextTree& run, const FunctionSet& hidden, const Estimator& estimator) {
  Profile profile = run.flat;
  eliminate(profile, nodes_of(run, hidden), {estimator});

  FunctionCosts truth;
  std::vector<FunctionId> owners{no_visible_caller_function(profile.symbols)};
  for (std::uint32_t at = 1; at < run.contexts.size(); ++at) {
    const ContextTree::Context& context = run.contexts[at];
    const FunctionId function = run.function_of(at);
    const FunctionId above = owners[context.parent];
    truth.add_self(owners.emplace_back(hidden[function] ? above : function), context.self);
    if (!hidden[function] && context.parent != 0) truth.add_arc(above, function, context.inclusive);
  }
  return error_between(FunctionCosts(profile), truth);
}

EstimateError focus_error(const ContextTree& run, FunctionId function, const Estimator& estimator) {
  Profile profile = run.flat;
  FunctionSet marked(profile.symbols.functions().size());
  marked[function] = true;
  FilteredGraph(profile, estimator).filter(nodes_of(run, marked), KeptStacks::through);

  std::vector<bool> is_below(run.contexts.size());
  for (std::uint32_t at = 1; at < run.contexts.size(); ++at)
    is_below[at] = is_below[run.contexts[at].parent] || run.function_of(at) == function;
  FunctionCosts truth;
  std::vector<Cost> kept(run.contexts.size());
  for (auto at = static_cast<std::uint32_t>(run.contexts.size()); at-- > 1;) {
    const ContextTree::Context& context = run.contexts[at];
    if (is_below[at]) {
      kept[at] = context.inclusive;
      truth.add_self(run.function_of(at), context.self);
    }
    kept[context.parent] += kept[at];
    if (context.parent != 0) truth.add_arc(run.function_of(context.parent), run.function_of(at), kept[at]);
  }
  return error_between(FunctionCosts(profile), truth);
}

std::vector<Share> share_in_proportion(const Junction& junction) {
  double all = 0;
  for (const Calls& in : junction.in) all += in.cost;
  std::vector<Share> shares;
  for (std::uint32_t out = 0; out < junction.out.size(); ++out) {
    for (std::uint32_t in = 0; in < junction.in.size(); ++in) {
      const double part = all > 0 ? junction.in[in].cost / all : 1;
      shares.push_back({in, out, part * junction.out[out].cost, part * junction.out[out].calls});
    }
  }
  return shares;
}

}  // namespace profkit
