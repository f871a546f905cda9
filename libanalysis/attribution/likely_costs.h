#pragma once

#include <span>

#include "libanalysis/attribution/junction.h"

namespace profkit {

/// What the rows and columns of a junction's table of pairs must add up to. None is 0.
struct Margins {
  explicit Margins(const Junction& junction);

  std::vector<double> in;
  std::vector<double> out;  ///< The last is the self cost.
};

/// For every pair of an incoming and an outgoing flow, the cost that is expected to pass from one to the other.
class LikelyCosts {
 public:
  /// `weights` are as from PairFeatures::weigh(). Only their ratios within rows and columns matter.
  LikelyCosts(const Margins& margins, std::vector<double> weights);

  /// By incoming flow. One past the last outgoing flow stands for the self cost.
  std::span<const double> of(std::size_t out) const { return std::span(costs_).subspan(out * rows_, rows_); }

 private:
  std::size_t rows_;
  std::vector<double> costs_;
};

}  // namespace profkit
