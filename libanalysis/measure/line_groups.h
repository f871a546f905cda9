#pragma once

#include "libanalysis/measure/group_costs.h"

namespace profkit {

struct FunctionLine {
  FunctionId function{};
  FileId file{};
  std::uint32_t number = 0;  ///< 0 if unknown.

  auto operator<=>(const FunctionLine&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

/// A position without a file is in that of its function.
FunctionLine line_at(const Symbols& symbols, FunctionId function, const Position& position);

/// The lines of some functions. The profile must have been read with positions.
class LineGroups {
 public:
  LineGroups(const Profile& profile, const FunctionSet& functions);

  const FunctionLine& operator[](Groups::Id id) const { return lines_[id]; }

  /// A line's inclusive cost is with what is called from it, and each stack counted once.
  GroupCosts costs(const Metric& metric) const;

 private:
  void add_costs_in(const Stacks& stacks, const Metric& metric, GroupCosts& costs) const;
  void add_costs_in(const Graph& graph, const Metric& metric, GroupCosts& costs) const;

  const Profile& profile_;
  Column<FunctionLine, Groups::Id> lines_;
  Column<std::optional<Groups::Id>> line_of_;  // by frame; in a graph by self row, and then by arc
};

}  // namespace profkit
