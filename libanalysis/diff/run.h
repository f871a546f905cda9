#pragma once

#include "libanalysis/measure/group_costs.h"

namespace profkit {

/// One recording on one side of a comparison.
struct Run {
  const Profile* profile = nullptr;
  bool is_new = false;
  Metric metric{};
  double scale = 1;
};

/// What one of these runs counts for in the mean of its side.
inline double weight_of(const Run& run, std::span<const Run> runs) {
  const auto is_on_side = [&](const Run& other) { return other.is_new == run.is_new; };
  return run.scale / static_cast<double>(std::count_if(runs.begin(), runs.end(), is_on_side));
}

}  // namespace profkit
