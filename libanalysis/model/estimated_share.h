#pragma once

// How much of a profile passes could only estimate.

#include "libanalysis/model/profile.h"

namespace profkit {

/// Profile::ranges in one metric. Empty if they are not known.
Column<FunctionRanges, FunctionId> ranges_in(const Profile& profile, const Metric& metric);

struct EstimatedShare {
  std::string description{};  ///< Empty if all is exact.
  bool is_notable = false;    ///< 0.1% of the total or more could be on a wrong function or arc.
};
EstimatedShare estimated_share(const Profile& profile, const Metric& metric);

inline std::string describe_estimated_share(const Profile& profile, const Metric& metric) {
  return estimated_share(profile, metric).description;
}

}  // namespace profkit
