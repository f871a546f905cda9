#pragma once

#include "libanalysis/measure/group_arcs.h"

namespace profkit {

/// A profile's functions and calls in several metrics. The arcs are the same pairs in each.
struct FunctionGraph {
  FunctionGraph(const Profile& profile, std::vector<Metric> measured_in);

  std::vector<Metric> metrics;
  std::vector<GroupCosts> costs;
  std::vector<std::vector<GroupArc>> arcs;
  std::vector<Groups::Id> present;
};

}  // namespace profkit
