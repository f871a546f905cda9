#pragma once

#include "libanalysis/model/metrics.h"
#include "libanalysis/model/stacks.h"

namespace profkit {

inline constexpr std::size_t kNoKey = SIZE_MAX;

struct StackShare {
  Cost self = 0;       ///< Of the stacks whose innermost frame has the key.
  Cost inclusive = 0;  ///< Of the stacks in which any frame has it, each counted once.
  Cost nested = 0;     ///< What more it would be if each such frame counted.
  bool is_present = false;
};

/// Costs by a small key of each frame, such as its function, its line or the call that it is. `key_of(stack)` gives
/// that of a stack's innermost frame, or kNoKey.
template <typename KeyOf>
Column<StackShare> once_per_stack(const Stacks& stacks, const Metric& metric, KeyOf key_of) {
  // Memory per stack is what this costs, so a stack has only the number of its sum, and only if it has samples.
  Column<std::uint32_t, StackId> sum_of(stacks.table.size());
  Column<Cost> sums(1);
  for (const std::size_t row : stacks.samples.ids()) {
    std::uint32_t& sum = sum_of[stacks.samples[row].stack];
    if (sum == 0) sum = static_cast<std::uint32_t>(sums.push_back(0));
    add_cost(sums[sum], metric.of(stacks.samples.costs(row)));
  }
  // An inclusive cost is how far the running total moves while the key is on the stack.
  struct Progress {
    Cost total = 0;
    std::uint32_t stacks = 0;
  };
  struct Visit {
    Progress start;
    std::uint32_t depth = 0;
  };
  Progress now;
  Column<Visit> visits;
  Column<StackShare> shares;
  Column<std::size_t> path;
  Column<Cost> nested_starts;
  const auto enter = [&](StackId stack) {
    const std::size_t key = key_of(stack);
    path.push_back(key);
    if (key != kNoKey && key >= visits.size()) [[unlikely]] {
      visits.resize(key + 1);
      shares.resize(key + 1);
    }
    if (key != kNoKey) {
      if (visits[key].depth++ == 0) {
        visits[key].start = now;
      } else {
        nested_starts.push_back(now.total);
      }
    }
    if (sum_of[stack] == 0) return;
    if (key != kNoKey) add_cost(shares[key].self, sums[sum_of[stack]]);
    add_cost(now.total, sums[sum_of[stack]]);
    ++now.stacks;
  };
  const auto leave = [&](StackId /*stack*/) {
    const std::size_t key = path.back();
    path.truncate(path.end() - 1);
    if (key == kNoKey) return;
    if (--visits[key].depth > 0) {
      // It saturates, as most callers do not want it and must not fail for it.
      const Cost cost = now.total - nested_starts.back();
      if (__builtin_add_overflow(shares[key].nested, cost, &shares[key].nested)) shares[key].nested = INT64_MAX;
      nested_starts.truncate(nested_starts.end() - 1);
      return;
    }
    add_cost(shares[key].inclusive, now.total - visits[key].start.total);
    shares[key].is_present |= now.stacks != visits[key].start.stacks;
  };
  walk_stacks(stacks.table, enter, leave);
  return shares;
}

}  // namespace profkit
