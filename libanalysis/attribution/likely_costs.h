#pragma once

#include <span>

#include "libanalysis/attribution/estimate.h"

namespace profkit {

/// For every pair of an incoming and an outgoing flow, the cost that is expected to pass from one to the other.
class LikelyCosts {
 public:
  explicit LikelyCosts(const Junction& junction);

  /// By incoming flow. One past the last outgoing flow stands for the self cost that varies from call to call.
  std::span<const double> of(std::size_t out) const { return std::span(costs_).subspan(out * rows_, rows_); }
  /// An incoming flow's cost beyond the self cost that every call has.
  double variable_cost(std::size_t in) const { return variable_[in]; }

 private:
  void set_aside_fixed_cost(const Junction& junction);
  void weigh_pairs(const Junction& junction);
  void fit_to_totals(const Junction& junction);

  std::size_t rows_;
  std::vector<double> variable_;
  double variable_self_ = 0;
  std::vector<double> costs_;
};

}  // namespace profkit
