#pragma once

#include "libanalysis/model/profile.h"

namespace profkit {

/// What a pass did to the cost.
struct PassEffect {
  Cost before = 0;  ///< The total that it was given.
  Cost dropped = 0;
  Cost moved = 0;  ///< Self cost that another function now has.
  bool is_estimated = false;
};

PassEffect effect_between(const Profile& before, const Profile& after, const Metric& metric);

}  // namespace profkit
