#pragma once

#include <optional>
#include <span>
#include <vector>

#include "libanalysis/model/profile.h"

namespace profkit {

/// How to tell the number of samples behind a cost.
struct SampleCounts {
  Metric metric;
  double per_sample = 1;  ///< What one sample adds to `metric`.
};

/// Nothing if the profile is not sampled, or does not say how many samples it has.
std::optional<SampleCounts> sample_counts(const Profile& profile, const Metric& metric);

/// One run's figure.
struct Observation {
  double cost = 0;
  double variance = 0;  ///< From sampling alone; 0 if it was counted exactly.
};

/// A sampled cost. `usual_weight` is the cost of a sample, for a figure that has none.
Observation sampled_observation(double cost, double samples, double usual_weight);

/// How a figure changed, from the mean of some runs to the mean of others.
struct Change {
  double base = 0;
  double next = 0;
  std::optional<double> margin{};  ///< Half the 95% interval of the difference. Nothing if no noise is known.
  double p_value = 0;              ///< Of noise alone making so large a difference.
  bool is_real = false;            ///< It changed, and by more than the noise.

  double delta() const { return next - base; }
};

/// Takes the larger of sampling error and the spread between runs.
Change compare(std::span<const Observation> base, std::span<const Observation> next);

/// Among many figures some exceed their interval by chance. This clears `is_real` until the chance that noise alone
/// leaves any of them set is 1% (Holm's method).
void correct_for_many(const std::vector<Change*>& changes);

}  // namespace profkit
