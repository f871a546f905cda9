#pragma once

#include "libanalysis/measure/group_costs.h"

namespace profkit {

/// A profile's cost by thread, by process, or by the value of a label.
class LabelGroups {
 public:
  struct Group {
    std::string title;  ///< "worker (4711)", or "???" for the cost without the label.
    std::string name{};
    std::optional<std::int64_t> id{}, process{};
  };

  LabelGroups(const Profile& profile, GroupBy by, std::string_view key = "");

  /// Whether any sample has the label.
  bool is_known() const { return is_known_; }
  const Group& operator[](Groups::Id id) const { return groups_[row_of(id)]; }

  Groups::Id group_of(LabelSetId labels) const { return group_of_[labels]; }
  std::size_t size() const { return groups_.size(); }

  /// Self and inclusive cost are the same.
  GroupCosts costs(const Metric& metric) const;

 private:
  const Profile& profile_;
  std::vector<Group> groups_;
  Column<Groups::Id, LabelSetId> group_of_;
  bool is_known_ = false;
};

}  // namespace profkit
