#pragma once

#include <optional>
#include <vector>

#include "libanalysis/model/sampling.h"

namespace profkit {

/// Decides which metrics a sum of profiles has, and where the costs of each part go.
class MetricSum {
 public:
  struct Plan {
    std::vector<Metric::Term> targets;   ///< For each of the part's columns: the sum's column, and a factor.
    std::vector<Metric::Term> rescaled;  ///< The sum's columns that must be multiplied first, for a finer unit.
  };

  /// Adds what is new to `metrics`. Throws if no metric is left that every part has.
  Plan add(const Profile& part, Metrics& metrics);

  /// Whether every part with costs has this column.
  bool is_in_all(std::size_t column) const { return columns_[column].is_in_all; }

 private:
  struct State {
    bool is_in_all = false;
    std::optional<Rate> rate{};
  };

  std::vector<State> columns_;
  bool has_costs_ = false;
};

}  // namespace profkit
