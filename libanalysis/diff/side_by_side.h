#pragma once

#include "libanalysis/model/profile.h"

namespace profkit {

/// Both sides of a comparison on the same functions and stacks.
struct SideBySide {
  Profile profile;
  Metric base, next;        ///< The profile's two metrics.
  std::string metric_name;  ///< What both measure.
};

}  // namespace profkit
