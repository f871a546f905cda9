#pragma once

#include <limits>

#include "libanalysis/model/costs.h"

namespace profkit {

/// One of so many parts is too little doubt to mention.
inline constexpr Cost kNegligibleParts = 1000;

/// The lowest and the highest that a cost can be.
struct Range {
  static constexpr Cost kUnbounded = std::numeric_limits<Cost>::max();

  Cost low = 0;
  Cost high = 0;

  bool is_exact() const { return low == high; }

  /// Whether the truth is less than 0.1% from an estimate, which text then shows without a mark.
  bool is_close_to(Cost estimate) const {
    return low >= 0 && low <= estimate && std::max(high - estimate, estimate - low) < estimate / kNegligibleParts;
  }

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
