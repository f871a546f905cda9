#pragma once

#include "libanalysis/measure/noise.h"
#include "libanalysis/support/amount.h"

namespace profkit {

/// A lasting change in a series of figures.
struct Shift {
  enum class Kind {
    step,   ///< From one point to the next.
    creep,  ///< In several steps, each too small to count.
  };

  Kind kind = Kind::step;
  std::size_t from = 0, to = 0;  ///< The last point before it, and the first after it.
  /// So many points up to `from`, and from `to` on, differ only by noise.
  std::size_t steady_before = 1, steady_after = 1;
  double before = 0, after = 0;  ///< The means of those.
};

/// Those of at least `least`, in order. A percentage is of the level before. If `is_noisy`, the series' own scatter
/// tells how large a change must be to count, and a lone spike does not.
std::vector<Shift> find_shifts(std::span<const Observation> series, Amount least, bool is_noisy);

}  // namespace profkit
