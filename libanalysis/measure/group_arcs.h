#pragma once

#include "libanalysis/measure/group_costs.h"

namespace profkit {

/// All calls from one group to another.
struct GroupArc {
  Groups::Id caller{}, callee{};
  Cost cost = 0;  ///< Nested calls each count their cost, as in a callgrind file.
  std::int64_t calls = 0;
  bool is_estimated = false;
  Cost inclusive = 0;  ///< Of all stacks that hold such a call, each counted once. Every view shows this.
  bool is_inclusive_estimated = false;
  bool has_calls = false;  ///< As its callee has.
};

/// The same pairs in the same order for every metric. `costs` are those of the groups.
std::vector<GroupArc> group_arcs(const Profile& profile, const Metric& metric, const Groups& groups,
                                 const GroupCosts& costs);
std::vector<GroupArc> group_arcs(const Profile& profile, const Metric& metric, const Groups& groups);
/// The same, but quicker, with only `cost` and `calls`.
std::vector<GroupArc> summed_arcs(const Profile& profile, const Metric& metric, const Groups& groups);

}  // namespace profkit
