#pragma once

#include <limits>

#include "libanalysis/model/costs.h"

namespace profkit {

/// The lowest and the highest that a cost can be.
struct Range {
  static constexpr Cost kUnbounded = std::numeric_limits<Cost>::max();

  Cost low = 0;
  Cost high = 0;

  bool is_exact() const { return low == high; }

  Range& operator+=(const Range& other) {
    add_cost(low, other.low);
    if (high == kUnbounded || other.high == kUnbounded) {
      high = kUnbounded;
    } else {
      add_cost(high, other.high);
    }
    return *this;
  }

  /// What is left of this cost without a part of it.
  Range without(const Range& part) const {
    const Cost least = part.high == kUnbounded ? 0 : std::max<Cost>(low - part.high, 0);
    return {least, high == kUnbounded ? high : high - part.low};
  }

  /// Takes in what another argument says about the same cost.
  void narrow_to(const Range& other) { *this = {std::max(low, other.low), std::min(high, other.high)}; }
  void widen_to(Cost cost) { *this = {std::min(low, cost), std::max(high, cost)}; }
};

}  // namespace profkit
