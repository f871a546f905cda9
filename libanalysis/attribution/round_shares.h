#pragma once

#include "libanalysis/attribution/junction.h"
#include "libanalysis/model/costs.h"

namespace profkit {

/// A share in whole numbers.
struct Cell {
  std::uint32_t in = 0;
  std::uint32_t out = 0;
  std::int64_t calls = 0;
};

/// Turns estimated shares into whole costs in every metric. Each row of `out` and its `calls` are handed out exactly,
/// and taken from the rows of `in`, which keep the rest. No cost turns negative in a metric that has no negative one.
/// All metrics use the estimate's cells; one is added only where they cannot carry a metric's cost, and then takes
/// some of the `guide` metric too.
CostTable<Cell> round_shares(const std::vector<Share>& shares, CostMatrix& in, const CostMatrix& out,
                             std::span<const std::int64_t> calls, std::size_t guide);

}  // namespace profkit
