#pragma once

#include "libanalysis/engines/network.h"
#include "libanalysis/engines/plan.h"

namespace profkit {

/// Cuts a graph's flow where stacks first reach a marked node, and keeps one side or the stacks that get there.
/// It changes costs and adds self rows, but keeps all nodes and arcs, so that a Network of the graph stays valid.
class Cut {
 public:
  /// `flows` are the graph's, for each metric. `guide` is the metric that calls follow.
  Cut(Graph& graph, const Network& network, std::vector<Flows>& flows, std::size_t guide, NodeSet marked);

  void select(Select::Keep keep);
  void fold_below();

 private:
  template <typename Keep>
  void replace_flows(Keep keep);
  Flows below(const Flows& whole) const;
  Flows leading_to_marks(const Flows& above) const;
  void sum_first_arrivals(const Flows& above, Flows& result, std::size_t (Network::*edge_of)(NodeId) const) const;
  void move_calls_into_self_rows();
  void forget_levels_above_marks();
  void write_rows(const std::vector<Flows>& old);

  Graph& graph_;
  const Network& network_;
  std::vector<Flows>& flows_;
  std::size_t guide_;
  NodeSet marked_;
};

}  // namespace profkit
