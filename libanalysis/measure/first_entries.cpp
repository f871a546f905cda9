#include "libanalysis/measure/first_entries.h"

#include <cmath>
#include <random>

#include "libanalysis/support/buckets.h"

namespace profkit {
namespace {

double weight(Cost cost) { return static_cast<double>(std::max<Cost>(cost, 0)); }

class RandomStacks {
 public:
  RandomStacks(const Graph& graph, const GraphCosts& costs)
      : graph_(graph),
        costs_(costs),
        arcs_of_(graph.nodes.size(), graph.arcs.size(), [&](std::size_t row) { return graph.arcs[row].caller; }),
        reach_(graph.arcs.size()) {
    for (const NodeId node : graph.nodes.ids()) {
      double sum = weight(costs.self[node]);
      for (const std::uint32_t row : arcs_of_[node]) {
        if (graph.arcs[row].callee != node) sum += weight(costs.arcs[row]);
        reach_[row] = sum;
      }
      all_roots_ += weight(costs.entering[node]);
      root_reach_.push_back(all_roots_);
    }
  }

  std::optional<NodeId> root() {
    if (all_roots_ == 0) return std::nullopt;
    const double* root = std::lower_bound(root_reach_.begin(), root_reach_.end(), below(all_roots_));
    return static_cast<NodeId>(root - root_reach_.begin());
  }

  /// Nothing where the stack ends.
  std::optional<NodeId> callee_of(NodeId node) {
    const std::span<const std::uint32_t> arcs = arcs_of_[node];
    const double choice = arcs.empty() ? 0 : below(reach_[arcs.back()]);
    if (choice <= weight(costs_.self[node])) return std::nullopt;
    const auto falls_short = [&](std::uint32_t row) { return reach_[row] < choice; };
    return graph_.arcs[*std::partition_point(arcs.begin(), arcs.end(), falls_short)].callee;
  }

 private:
  /// The standard's distributions differ from one library to the next.
  double below(double limit) {
    constexpr int kMantissaBits = 53;
    return std::ldexp(static_cast<double>(random_() >> (64 - kMantissaBits)), -kMantissaBits) * limit;
  }

  const Graph& graph_;
  const GraphCosts& costs_;
  const Buckets arcs_of_;
  Column<double> reach_;  // the weight of a node's self cost and its arcs up to this one
  Column<double, NodeId> root_reach_;
  double all_roots_ = 0;
  std::mt19937_64 random_;
};

}  // namespace

Column<double, Groups::Id> sample_first_entries(const Graph& graph, const GraphCosts& costs, const Groups& groups) {
  constexpr std::size_t kWalks = 20'000;  // enough for an error of about 1%
  constexpr std::size_t kMostSteps = 2'000'000;
  struct Tally {
    double first = 1, all = 1;
    std::size_t last_walk = 0;
  };
  Column<Tally, Groups::Id> tallies(groups.count, Tally{});
  RandomStacks stacks(graph, costs);

  std::size_t steps = 0;
  for (std::size_t walk = 1; walk <= kWalks && steps < kMostSteps; ++walk) {
    std::optional<Groups::Id> previous;
    for (std::optional<NodeId> node = stacks.root(); node && ++steps < kMostSteps; node = stacks.callee_of(*node)) {
      const Groups::Id group = groups.of[graph.nodes[*node].function];
      if (std::exchange(previous, group) == group) continue;
      Tally& tally = tallies[group];
      ++tally.all;
      if (std::exchange(tally.last_walk, walk) != walk) ++tally.first;
    }
  }
  Column<double, Groups::Id> shares;
  for (const Tally& tally : tallies) shares.push_back(tally.first / tally.all);
  return shares;
}

}  // namespace profkit
