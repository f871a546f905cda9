#pragma once

#include <string_view>

// What the metrics of all heap profilers are called.
namespace profkit {

struct MemoryMetric {
  std::string_view name, unit;
};

inline constexpr MemoryMetric kAllocSpace{"alloc_space", "bytes"};  ///< All that was allocated.
inline constexpr MemoryMetric kAllocObjects{"alloc_objects", "count"};
inline constexpr MemoryMetric kInuseSpace{"inuse_space", "bytes"};  ///< Live at the end.
inline constexpr MemoryMetric kInuseObjects{"inuse_objects", "count"};
/// Live at the one moment when most was. It does not add up across profiles.
inline constexpr MemoryMetric kPeakSpace{"peak_space", "bytes"};

/// What becomes of that in a sum, and in a mean.
inline constexpr std::string_view kSumOfPeaks = "sum_of_peaks";
inline constexpr std::string_view kMeanOfPeaks = "mean_of_peaks";

}  // namespace profkit
