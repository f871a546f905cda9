#pragma once

#include "libanalysis/model/profile.h"

namespace profkit {

enum class GroupBy { function, object, file };
inline constexpr std::string_view kGroupNames[] = {"function", "object", "file"};

/// Assigns each function to a group: itself, its object, its file.
struct Groups {
  enum class Id : std::uint32_t {};

  Column<Id, FunctionId> of;
  std::size_t count = 0;
};

struct GroupCost {
  Cost self = 0;
  Cost inclusive = 0;  ///< The cost of all stacks that hold the group, each counted once.
  std::int64_t calls = 0;
  std::int64_t inner_calls = 0;  ///< Those of `calls` that come from the group itself.
  bool is_present = false;
  bool is_self_estimated = false;
  bool is_inclusive_estimated = false;
};

using GroupCosts = Column<GroupCost, Groups::Id>;

/// All calls from one group to another. Nested ones each count their cost.
struct GroupArc {
  Groups::Id caller{}, callee{};
  Cost cost = 0;
  std::int64_t calls = 0;
  bool is_estimated = false;
};

/// A group has the number of its function, object or file.
Groups make_groups(const Symbols& symbols, GroupBy by = GroupBy::function);

GroupCosts group_costs(const Profile& profile, const Metric& metric, const Groups& groups);

std::vector<GroupArc> group_arcs(const Profile& profile, const Metric& metric, const Groups& groups);

}  // namespace profkit
