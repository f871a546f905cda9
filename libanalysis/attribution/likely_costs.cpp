#include "libanalysis/attribution/likely_costs.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace profkit {
namespace {

constexpr double kTiny = 1e-9;  // keeps flows without cost from dividing by zero

/// Four sums side by side need not wait for one another.
double dot(std::span<const double> a, std::span<const double> b) {
  std::array<double, 4> sums{};
  std::size_t at = 0;
  for (; at + sums.size() <= a.size(); at += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += a[at + lane] * b[at + lane];
  }
  for (; at < a.size(); ++at) sums[0] += a[at] * b[at];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

}  // namespace

Margins::Margins(const Junction& junction) {
  in.reserve(junction.in.size());
  out.reserve(junction.out.size() + 1);
  double self = 0;
  for (const Calls& flow : junction.in) self += in.emplace_back(flow.cost + kTiny);
  for (const Calls& flow : junction.out) self -= out.emplace_back(flow.cost + kTiny);
  out.push_back(std::max(self, kTiny));
}

// Sinkhorn scaling: rows and columns are scaled in turn until both add up to their flows' costs.
LikelyCosts::LikelyCosts(const Margins& margins, std::vector<double> weights)
    : rows_(margins.in.size()), costs_(std::move(weights)) {
  constexpr int kMostRounds = 12;
  constexpr double kCloseEnough = 0.005;  // of a row's cost; the choice of callers makes up for the rest
  std::vector<double> scales = margins.in;
  std::vector<double> sums(rows_);
  const auto column_scale = [&](std::size_t out) { return margins.out[out] / dot(scales, of(out)); };
  for (int round = 0; round < kMostRounds; ++round) {
    std::fill(sums.begin(), sums.end(), 0);
    for (std::size_t out = 0; out < margins.out.size(); ++out) {
      const double scale = column_scale(out);
      for (std::size_t in = 0; in < rows_; ++in) sums[in] += costs_[out * rows_ + in] * scale;
    }
    bool is_close = true;
    for (std::size_t in = 0; in < rows_; ++in) {
      is_close &= std::abs(scales[in] * sums[in] - margins.in[in]) <= kCloseEnough * margins.in[in];
      scales[in] = margins.in[in] / sums[in];
    }
    if (is_close) break;
  }
  for (std::size_t out = 0; out < margins.out.size(); ++out) {
    const double scale = column_scale(out);
    for (std::size_t in = 0; in < rows_; ++in) costs_[out * rows_ + in] *= scales[in] * scale;
  }
}

}  // namespace profkit
