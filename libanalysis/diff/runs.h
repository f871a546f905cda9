#pragma once

#include <span>
#include <string>
#include <vector>

#include "libanalysis/diff/matching.h"
#include "libanalysis/measure/noise.h"

namespace profkit {

/// The base's runs and then the new ones, each with its own form of one metric. The names are those of
/// `choose_metrics`. Throws unless all have it.
std::vector<Run> runs_of(std::span<const Profile> base, std::span<const Profile> next, const std::string& metric,
                         const std::string& new_metric);

/// The same runs, measured in another metric.
std::vector<Run> in_metric(std::vector<Run> runs, const std::string& metric, const std::string& new_metric = "");

/// One figure of every run.
struct Sides {
  template <typename Observe>
  Sides(std::span<const Run> runs, Observe observe) {
    for (std::size_t run = 0; run < runs.size(); ++run) (runs[run].is_new ? next : base).push_back(observe(run));
  }

  std::vector<Observation> base, next;
};

Sides totals_of(std::span<const Run> runs);

/// Leaves out the runs whose total is far from those of their side.
std::vector<Run> without_outliers(const std::vector<Run>& runs);

}  // namespace profkit
