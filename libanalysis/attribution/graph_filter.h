#pragma once

#include "libanalysis/attribution/junction.h"
#include "libanalysis/flow/partial_flow.h"

namespace profkit {

/// Which stacks a filter keeps, given some marked functions.
enum class KeptStacks {
  through,   ///< Those with a marked function.
  avoiding,  ///< Those without one.
  from,      ///< Those with one, starting there.
  up_to,     ///< All, but ending at the outermost one.
};

/// What a filter leaves of one metric.
struct FilteredFlow : PartialFlow {
  bool is_total_exact = false;
  Column<double> calls{};  ///< By arc, and only from GraphFilter::estimate().
};

/// Parts a graph's flow where stacks first reach a marked node, and keeps one side or the stacks that get there.
class GraphFilter {
 public:
  GraphFilter(const Graph& graph, const Network& network, const NodeSet& marked, KeptStacks kept);

  /// For the metric that guides the others. It comes first, and has no negative costs.
  FilteredFlow estimate(const EdgeCosts& whole, bool is_total_exact, const CallEvidence& evidence,
                        const Estimator& estimator);
  /// For another metric without negative costs. Where it can, it takes the guide's ways.
  FilteredFlow apply(const EdgeCosts& whole, bool is_total_exact) const;
  /// A metric with negative costs, such as memory that is freed, is no flow. Its arcs shrink like those of another.
  FilteredFlow follow(const EdgeCosts& whole, const EdgeCosts& whole_guide, const FilteredFlow& kept_guide) const;

 private:
  bool is_marked(Network::Vertex vertex) const { return network_.is_node(vertex) && is_open_[vertex]; }
  Column<Belongs> known_to_be_below(bool trusts_levels) const;
  bool looks_up() const { return kept_ == KeptStacks::through || kept_ == KeptStacks::avoiding; }
  PartialFlow below_marks(const EdgeCosts& whole, const std::function<MeetingWeigher()>& make_weigher) const;
  PartialFlow leading_to_marks(const PartialFlow& above, MeetingWeigher weigh) const;
  FilteredFlow keep(const EdgeCosts& whole, PartialFlow below, const PartialFlow& above, PartialFlow leading,
                    bool is_total_exact) const;
  void put_first_arrivals(const PartialFlow& above, PartialFlow& result,
                          std::size_t (Network::*edge_of)(NodeId) const) const;
  void leave_unspent(const PartialFlow& below, PartialFlow& result) const;
  void judge_total(const PartialFlow& above, const EdgeCosts& whole, bool was_exact, FilteredFlow& result) const;

  const Graph& graph_;
  const Network& network_;
  KeptStacks kept_;
  Column<bool> is_open_;  // by vertex: the marked nodes, the source and the sink
  std::vector<NodeId> marked_;
  Column<double> guide_below_, guide_leading_;  // by edge, as fractions
};

}  // namespace profkit
