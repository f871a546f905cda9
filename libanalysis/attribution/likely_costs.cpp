#include "libanalysis/attribution/likely_costs.h"

#include <algorithm>
#include <cmath>
#include <numeric>

// The constants are round values near the best fit to real recordings. The error changes little around them.
namespace profkit {
namespace {

constexpr double kTiny = 1e-9;  // keeps flows without cost from dividing by zero

double calls_of(const Calls& flow) { return std::max(flow.calls, 1.0); }

template <typename Field>
double sum_of(const std::vector<Calls>& flows, Field field) {
  return std::accumulate(flows.begin(), flows.end(), 0.0, [&](double sum, const Calls& f) { return sum + field(f); });
}
double total_cost(const std::vector<Calls>& flows) {
  return sum_of(flows, [](const Calls& flow) { return flow.cost + kTiny; });
}

bool fits_in(const Calls& part, const Calls& whole) {
  return std::equal(part.all_costs.begin(), part.all_costs.end(), whole.all_costs.begin(), std::less_equal());
}

/// What the two ends say, whatever the figures.
double affinity(const Calls& in, const Calls& out) {
  constexpr double kImpossible = 1e-5;
  constexpr double kSameObject = 12;  // hidden code mostly calls back what its caller gave it
  if (in.function && in.function == out.function) return kImpossible;
  return in.object && in.object == out.object ? kSameObject : 1;
}

}  // namespace

LikelyCosts::LikelyCosts(const Junction& junction)
    : rows_(junction.in.size()), costs_((junction.out.size() + 1) * rows_, 1.0) {
  for (const Calls& in : junction.in) variable_.push_back(in.cost + kTiny);
  variable_self_ = std::max(total_cost(junction.in) - total_cost(junction.out), kTiny);
  if (junction.counts_known) {
    set_aside_fixed_cost(junction);
    weigh_pairs(junction);
  }
  for (std::size_t out = 0; out < junction.out.size(); ++out) {
    for (std::size_t in = 0; in < rows_; ++in) costs_[out * rows_ + in] *= affinity(junction.in[in], junction.out[out]);
  }
  fit_to_totals(junction);
}

/// A function without loops costs the same on every call. It cannot be one if many calls cost less than that in all,
/// or if it makes many calls for each that it gets.
void LikelyCosts::set_aside_fixed_cost(const Junction& junction) {
  const double calls = sum_of(junction.in, calls_of);
  const double self_per_call = variable_self_ / calls;
  const double cheap_calls = sum_of(
      junction.in, [&](const Calls& in) { return in.cost < 1.1 * self_per_call * calls_of(in) ? calls_of(in) : 0; });
  const double fixed =
      self_per_call * std::pow(1 - cheap_calls / calls, 3) / (1 + 0.02 * sum_of(junction.out, calls_of) / calls);
  for (std::size_t in = 0; in < rows_; ++in) {
    const double part = std::min(fixed * calls_of(junction.in[in]), 0.9 * variable_[in]);
    variable_[in] -= part;
    variable_self_ = std::max(variable_self_ - part, kTiny);
  }
}

/// Only ratios within a row and a column matter, since fitting scales both.
void LikelyCosts::weigh_pairs(const Junction& junction) {
  struct Caller {
    double calls, log_calls, log_price, single_weight, steady_weight;
  };
  std::vector<Caller> callers;
  for (std::size_t in = 0; in < rows_; ++in) {
    const double calls = calls_of(junction.in[in]);
    const double price = variable_[in] / calls;
    callers.push_back({calls, std::log(calls), std::log(price), std::pow(calls, -0.3), 1 / std::sqrt(price)});
    costs_[junction.out.size() * rows_ + in] = std::pow(price, -0.3);
  }
  const double all_calls = sum_of(junction.in, calls_of);
  for (std::size_t out = 0; out < junction.out.size(); ++out) {
    const double cost = junction.out[out].cost;
    const double calls = calls_of(junction.out[out]);
    const double log_calls = std::log(calls);
    const double log_price = std::log((cost + kTiny) / calls);
    const bool is_steady = std::fmod(calls, all_calls) == 0;  // made on every call, so it follows calls more than cost
    for (std::size_t in = 0; in < rows_; ++in) {
      const Caller& caller = callers[in];
      // A call seldom costs more than the calls that lead to it, and is seldom far rarer than they are.
      const double dearer = std::max(log_price - caller.log_price, 0.0);
      const double rarer = std::max(caller.log_calls - log_calls, 0.0);
      double weight = 1 / ((1 + 0.5 * dearer * dearer) * (1 + rarer * rarer));
      const bool fits = (calls == 1 || calls == caller.calls) && fits_in(junction.out[out], junction.in[in]);
      if (fits && calls == caller.calls) weight *= 20 * std::min(calls, 50.0);  // hardly by chance
      if (calls == 1) weight *= fits ? caller.single_weight : 1e-4;
      if (is_steady) weight *= caller.steady_weight;
      costs_[out * rows_ + in] = weight;
    }
  }
}

/// Sinkhorn scaling: rows and columns are scaled in turn until both add up to their flows' costs.
void LikelyCosts::fit_to_totals(const Junction& junction) {
  constexpr int kRounds = 8;
  std::vector<double> scales = variable_;
  std::vector<double> sums(rows_);
  const auto column_scale = [&](std::size_t out) {
    const double wanted = out < junction.out.size() ? junction.out[out].cost + kTiny : variable_self_;
    return wanted / std::inner_product(scales.begin(), scales.end(), of(out).begin(), 0.0);
  };
  for (int round = 0; round < kRounds; ++round) {
    std::fill(sums.begin(), sums.end(), 0);
    for (std::size_t out = 0; out <= junction.out.size(); ++out) {
      const double scale = column_scale(out);
      for (std::size_t in = 0; in < rows_; ++in) sums[in] += costs_[out * rows_ + in] * scale;
    }
    for (std::size_t in = 0; in < rows_; ++in) scales[in] = variable_[in] / sums[in];
  }
  for (std::size_t out = 0; out <= junction.out.size(); ++out) {
    const double scale = column_scale(out);
    for (std::size_t in = 0; in < rows_; ++in) costs_[out * rows_ + in] *= scales[in] * scale;
  }
}

}  // namespace profkit
