#pragma once

#include "libanalysis/model/groups.h"
#include "libanalysis/model/profile.h"

namespace profkit {

struct GroupCost {
  Cost self = 0;
  Cost inclusive = 0;  ///< The cost of all stacks that hold the group, each counted once.
  std::int64_t calls = 0;
  std::int64_t inner_calls = 0;  ///< Those of `calls` that come from the group itself.
  bool is_present = false;
  bool is_self_estimated = false;
  bool is_inclusive_estimated = false;
  bool has_calls = false;             ///< They were counted. Where code was inlined they never are.
  bool is_self_nearly_exact = false;  ///< As in ColumnValue.
  bool is_inclusive_nearly_exact = false;
};

using GroupCosts = Column<GroupCost, Groups::Id>;

GroupCosts group_costs(const Profile& profile, const Metric& metric, const Groups& groups);

}  // namespace profkit
