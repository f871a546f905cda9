#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libanalysis/model/profile.h"

namespace profkit {

/// The same kind of cost in two profiles. Both metrics give it in one unit, and have that unit's name.
struct MetricPair {
  Metric base;
  Metric next;
};

/// `metric` as `profile` stores it: under the same name, or as the only one of the same kind, such as time.
std::optional<MetricPair> pair_metric(const Metric& metric, const Profile& profile);

/// The pair to compare: that of `name` on either side, or of the base's default for "". `next_name` forces the other
/// half. Throws, listing the metrics of both, if there is none.
MetricPair choose_metrics(const Profile& base, const Profile& next, const std::string& name,
                          const std::string& next_name);

}  // namespace profkit
