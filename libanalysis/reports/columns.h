#pragma once

// Several metrics side by side.

#include <functional>

#include "libanalysis/measure/group_costs.h"
#include "libanalysis/model/metric_columns.h"

namespace profkit {

/// One row's figures in one column.
struct ColumnFigures {
  ColumnValue self, inclusive;

  void add(const ColumnFigures& other);
};

/// Of a GroupCost or a TopRow.
template <typename Row>
ColumnFigures figures_of(const Row& row) {
  return {{row.self, {}, row.is_self_estimated, row.is_self_nearly_exact},
          {row.inclusive, {}, row.is_inclusive_estimated, row.is_inclusive_nearly_exact}};
}

/// Whether they are more than one plain figure.
inline bool has_several_figures(std::span<const MetricColumn> columns) {
  return columns.size() > 1 || (!columns.empty() && columns.front().divisor);
}

/// The costs of some rows in each column.
class ColumnCosts {
 public:
  /// `measure` gives the same rows for every metric.
  ColumnCosts(std::span<const MetricColumn> columns, const std::function<GroupCosts(const Metric&)>& measure);

  /// Of the first metric, or numerator.
  const GroupCosts& leading() const { return columns_.front().costs; }
  ColumnFigures figures(Groups::Id row, std::size_t column) const;
  std::vector<ColumnFigures> figures(Groups::Id row) const;
  bool has_cost(Groups::Id row) const;

 private:
  struct Measured {
    GroupCosts costs;
    std::optional<GroupCosts> divisors{};
  };

  std::vector<Measured> columns_;
};

ColumnValue total_of(const MetricColumn& column, const Profile& profile);

}  // namespace profkit
