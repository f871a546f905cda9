#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

namespace profkit {

/// Calls `give(index, part)` with whole parts that follow `weight(index)` and add up to `amount` exactly.
template <typename Weight, typename Give>
void apportion(std::int64_t amount, std::size_t count, Weight weight, Give give) {
  if (count == 1) return give(0, amount);
  double whole = 0;
  for (std::size_t index = 0; index < count; ++index) whole += weight(index);
  double before = 0;
  std::int64_t given = 0;
  for (std::size_t index = 0; index < count; ++index) {
    before += weight(index);
    const double wanted = whole > 0 ? std::round(before / whole * static_cast<double>(amount)) : 0;
    const bool is_all = index + 1 == count || std::abs(wanted) >= std::abs(static_cast<double>(amount));
    const std::int64_t reached = is_all ? amount : static_cast<std::int64_t>(wanted);
    give(index, reached - std::exchange(given, reached));
  }
}

}  // namespace profkit
