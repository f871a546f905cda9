#pragma once

// How much of a profile passes could only estimate.

#include "libanalysis/model/profile.h"

namespace profkit {

/// Profile::ranges in one metric. Empty if they are not known.
Column<FunctionRanges, FunctionId> ranges_in(const Profile& profile, const Metric& metric);

/// In words. Empty if all is exact.
std::string describe_estimated_share(const Profile& profile, const Metric& metric);

/// Whether it is worth a note: 0.1% of the total or more could be on a wrong function or arc.
bool has_notable_estimates(const Profile& profile, const Metric& metric);

}  // namespace profkit
