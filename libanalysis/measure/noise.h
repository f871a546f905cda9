#pragma once

#include <optional>
#include <span>
#include <vector>

#include "libanalysis/measure/group_costs.h"
#include "libanalysis/model/profile.h"

namespace profkit {

/// One run's figure.
struct Observation {
  double cost = 0;
  double variance = 0;  ///< From sampling alone; 0 if it was counted exactly.

  /// Half the 95% interval.
  double margin() const;
};

/// One run's costs, with the error that sampling leaves in them.
class Measurement {
 public:
  Measurement() = default;
  /// All costs are multiplied by `scale`.
  Measurement(const Profile& profile, const Metric& metric, const Groups* groups, double scale = 1);

  /// False if the profile is not sampled, or does not say how many samples it has.
  bool is_sampled() const { return per_sample_ > 0; }
  const GroupCosts& costs() const { return costs_; }

  Observation total() const { return observe(total_, total_count_); }
  Observation of(Groups::Id group, Cost GroupCost::*figure) const {
    return observe(costs_[group].*figure, is_sampled() ? counts_[group].*figure : 0);
  }

 private:
  Observation observe(Cost cost, Cost count) const;

  double scale_ = 1;
  double per_sample_ = 0;  // what one sample adds to the counts
  Cost total_ = 0, total_count_ = 0;
  GroupCosts costs_, counts_;
};

/// How a figure changed, from the mean of some runs to the mean of others.
struct Change {
  double base = 0;
  double next = 0;
  std::optional<double> margin{};  ///< Half the 95% interval of the difference. Nothing if no noise is known.
  double p_value = 0;              ///< Of noise alone making so large a difference.
  bool is_real = false;            ///< It changed, and by more than the noise.
  /// If it is beyond its margin and yet not real, about how many runs a side would settle it. Else 0.
  std::uint32_t runs_to_decide = 0;

  double delta() const { return next - base; }
};

/// Takes the larger of sampling error and the spread between runs.
Change compare(std::span<const Observation> base, std::span<const Observation> next);

/// Of two in the middle it is the lower, since a disturbance only ever adds cost.
Observation median_of(std::span<const Observation> runs);

/// The change between medians, for a verdict on growth. A stray run on either side does not decide it, and making a new
/// run worse never weakens it: of the new side's spread, only how low its runs reach is used.
Change compare_for_growth(std::span<const Observation> base, std::span<const Observation> next);

/// Which of a side's runs lie so far from the others that something else must have happened in them.
std::vector<bool> find_outliers(std::span<const Observation> runs);

/// Among many figures some exceed their interval by chance. This clears `is_real` until the chance that noise alone
/// leaves any of them set is 1% (Holm's method).
void correct_for_many(const std::vector<Change*>& changes, std::size_t runs_a_side = 1);

}  // namespace profkit
