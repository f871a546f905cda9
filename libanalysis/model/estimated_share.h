#pragma once

// How much of a profile passes could only estimate.

#include "libanalysis/model/profile.h"
#include "libanalysis/model/range.h"

namespace profkit {

struct FunctionRanges {
  Range self{};
  Range outermost{};  ///< All that its outermost activations spend.
};

/// In Profile::ranges, each stored metric has the two ends of those two. Where the high is lower, they are unknown.
inline constexpr std::size_t kNumbersOfRanges = 4;

/// Sets Profile::ranges for the functions that have marks. `ranges` has each stored metric's, or none.
void keep_ranges(Profile& profile, std::span<const Column<FunctionRanges, FunctionId>> ranges);

/// For all functions in one metric, or empty if the profile has none.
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
