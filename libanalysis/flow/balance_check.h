#pragma once

#include "libanalysis/flow/network.h"

namespace profkit {

/// Checks that a step of the graph engine neither loses nor makes up cost, and throws std::logic_error if it does.
/// It does nothing until it is switched on, which the tests do.
class BalanceCheck {
 public:
  static void switch_on();

  explicit BalanceCheck(const Graph& before);

  void require_same_total(const Graph& after) const;
  /// Also that as much enters the program at each node as before, but for the exempt and the new ones.
  void require_same_balance(const Graph& after, const NodeSet& exempt) const;
  /// Also that each cost lies within its range.
  static void require_balance(const Network& network, const std::vector<EdgeCosts>& metrics);

 private:
  std::vector<Cost> totals_;
  CostMatrix entering_;
};

}  // namespace profkit
