#pragma once

// How a profile's costs relate to the samples behind them.

#include <optional>
#include <string>

#include "libanalysis/model/profile.h"

namespace profkit {

bool counts_samples(const Metric& metric);

/// The column that counts the samples whose periods are summed in `column`, if there is one.
std::optional<std::size_t> count_column_of(const Metrics& metrics, std::size_t column);

/// How to tell the number of samples behind a cost.
struct Sampling {
  Metric counts;
  double per_sample = 1;  ///< What one sample adds to `counts`.
};

/// Nothing if the metric was counted exactly, or the profile does not say.
std::optional<Sampling> sampling_of(const Profile& profile, const Metric& metric);

/// What the samples that `counts` counts stand for: their summed periods, or their number times the profile's period.
/// Nothing if their rate is not known.
std::optional<Metric> cost_behind(const Profile& profile, const Metric& counts);

/// What an average sample stands for.
struct Rate {
  Metric cost;
  double per_count = 0;  ///< In the unit of `cost`. 0 if there are no samples.
};

std::optional<Rate> rate_of(const Profile& profile, const Metric& counts);

/// Whether counts at these rates can be compared or added. Two unknown rates are taken to be equal.
bool is_same_rate(const std::optional<Rate>& a, const std::optional<Rate>& b);

/// The period that says the same about `metric` in a file that holds no other metric.
Period period_for(const Profile& profile, const Metric& metric);

// For files of one metric that do not say what a sample adds. Neither changes a period that is known.

/// The counts may be sums of a fixed period, which then shows as a large common divisor.
void infer_period_from_divisor(Profile& profile);
/// The counts are ticks of a timer that can fire only at the kernel's slower pace, so that a sample adds several.
void infer_period_from_ticks(Profile& profile);

}  // namespace profkit
