#pragma once

#include "libanalysis/attribution/estimate.h"
#include "libanalysis/attribution/graph_filter.h"
#include "libanalysis/model/profile.h"

namespace profkit {

/// A profile's graph under a series of filters. Nodes and arcs keep their numbers, so what is known about each arc
/// carries over from one filter to the next.
class FilteredGraph {
 public:
  explicit FilteredGraph(Profile& profile, Estimator estimator = estimate_shares);

  /// Changes costs and marks, and adds self rows. Returns whether it had to estimate.
  bool filter(const NodeSet& marked, KeptStacks kept);
  /// The nodes that may have cost, even where the estimate gives them none.
  NodeSet living_nodes() const;
  /// Removes the rows that are known to have no cost. No filter can follow.
  void drop_dead_rows();

  const Network& network() const { return network_; }
  /// For each stored metric.
  const std::vector<EdgeCosts>& costs() const { return costs_; }

 private:
  /// What the latest filter did to an edge, over all metrics.
  struct Fate {
    bool is_whole = true;
    bool is_exact = true;
  };

  Column<Fate> replace_costs(GraphFilter filter);
  void move_calls_into_self_rows(const NodeSet& marked);
  FunctionSet torn_functions(const Column<Fate>& fates) const;
  void write_arcs(const Column<Fate>& fates, const FunctionSet& torn);
  void write_self_rows(const Column<Fate>& fates, const FunctionSet& torn);
  void write_node_marks(const Column<Fate>& fates, const FunctionSet& torn);
  void forget_levels_above(const NodeSet& marked);
  bool may_carry_cost(std::size_t edge) const;

  Profile& profile_;
  Graph& graph_;
  Provenance& provenance_;
  Estimator estimator_;
  std::size_t guide_;  // the metric that the estimate goes by
  Network network_;
  std::vector<EdgeCosts> costs_;
  Column<double> kept_calls_;  // by arc, of the latest filter
};

}  // namespace profkit
