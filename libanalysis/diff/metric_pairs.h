#pragma once

#include <string>

#include "libanalysis/model/profile.h"
#include "libanalysis/model/same_metric.h"

namespace profkit {

/// `metric` as `profile` has it, which may be as samples that each stand for some of it.
std::optional<MetricPair> pair_metric(const Metric& metric, const Profile& profile);

/// The pair that stands for the base's default metric, if there is one. It is never a count of samples unless both
/// sides took them at one rate.
std::optional<MetricPair> pair_default(const Profile& base, const Profile& next);

/// The pair to compare: that of `name` on either side, or of a side's default for "". `next_name` forces the other
/// half. Throws, listing the metrics of both, if there is none.
MetricPair choose_metrics(const Profile& base, const Profile& next, const std::string& name,
                          const std::string& next_name);

}  // namespace profkit
