#pragma once

#include "libanalysis/diff/side_by_side.h"

namespace profkit {

class Comparison;

/// What a writer is to write: a profile, or the two sides of a comparison.
struct Subject {
  Subject(const Profile& whole, const Metric& metric) : profile(whole), metrics{metric}, metric_name(metric.name) {}
  explicit Subject(const SideBySide& sides)
      : profile(sides.profile), metrics{sides.base, sides.next}, metric_name(sides.metric_name) {}

  bool is_diff() const { return metrics.size() > 1; }
  /// In a comparison, the new side's.
  const Metric& metric() const { return metrics.back(); }

  const Profile& profile;
  std::vector<Metric> metrics;  ///< The one to show, and before it the base's in a comparison.
  std::string metric_name;      ///< What they measure.
  /// For a comparison of graphs: the same with stacks, since each side must be expanded on its own.
  const Profile* with_stacks = nullptr;
  const Comparison* comparison = nullptr;
};

}  // namespace profkit
