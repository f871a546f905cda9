#include "libanalysis/flow/balance_check.h"

#include <atomic>
#include <stdexcept>

namespace profkit {
namespace {

std::atomic<bool> is_on = false;

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::logic_error(otherwise);
}

}  // namespace

void BalanceCheck::switch_on() { is_on = true; }

BalanceCheck::BalanceCheck(const Graph& before) {
  if (!is_on) return;
  totals_ = before.self.sums();
  entering_ = entering_costs(before);
}

void BalanceCheck::require_same_total(const Graph& after) const {
  require(!is_on || after.self.sums() == totals_, "a pass changed the total");
}

void BalanceCheck::require_same_balance(const Graph& after, const NodeSet& exempt) const {
  if (!is_on) return;
  require_same_total(after);
  const CostMatrix entering = entering_costs(after);
  for (const NodeId node : exempt.ids()) {
    const std::span<const Cost> before = entering_[node];
    const std::span<const Cost> now = entering[node];
    // A caller may be left with what a hidden callee never spent.
    require(exempt[node] || std::equal(now.begin(), now.end(), before.begin(), std::less_equal()),
            "a pass put a function out of balance");
  }
}

void BalanceCheck::require_balance(const Network& network, const std::vector<EdgeCosts>& metrics) {
  if (!is_on) return;
  for (const auto& [costs, ranges] : metrics) {
    require(network.is_balanced(costs), "a pass put the flow out of balance");
    for (const std::size_t edge : costs.ids())
      require(ranges[edge].low <= costs[edge] && costs[edge] <= ranges[edge].high, "a cost left its range");
  }
}

}  // namespace profkit
