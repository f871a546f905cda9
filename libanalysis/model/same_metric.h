#pragma once

// When a metric of one profile measures what a metric of another does. Sums and comparisons both go by this.

#include <optional>
#include <string>
#include <vector>

#include "libanalysis/model/metrics.h"

namespace profkit {

/// The same kind of cost in two profiles. Both metrics give it in one unit, and have that unit's name.
struct MetricPair {
  Metric base;
  Metric next;
};

/// Converts the coarser unit into the finer. Nothing if they cannot be converted.
std::optional<MetricPair> in_one_unit(MetricPair pair);

/// A time in nanoseconds or a size in bytes, which every viewer knows. Any other metric stays as it is.
Metric in_smallest_unit(const Metric& metric);

/// `metric` with its partner among `others`: the one of its name, or else the only one of its kind, such as time.
std::optional<MetricPair> pair_metric(const Metric& metric, const std::vector<Metric>& others);

/// "cpu (nanoseconds), samples (count)"
std::string list_metrics(const std::vector<Metric>& metrics);

}  // namespace profkit
