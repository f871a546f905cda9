#include "libanalysis/attribution/estimate.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "libanalysis/attribution/likely_costs.h"
#include "libanalysis/attribution/pair_features.h"

namespace profkit {
namespace {

// `./dev estimator` shows what a change to these four does. The error is flat around them.

/// A caller is left out unless it is likely to have made so many of the calls,
constexpr double kLeastCalls = 0.4;
/// or they are so much of its cost.
constexpr double kMainPart = 0.5;
/// It is also left out if the share is below this part of both flows. Without it, far more arcs never happened.
constexpr double kLeastPart = 0.01;
/// The calls of a dear caller are dearer, by its price to this power.
constexpr float kPricePower = 0.2F;

constexpr double kNotZero = 1e-9;  // where a flow without cost would divide

std::vector<std::uint32_t> dearest_first(const std::vector<Calls>& flows) {
  std::vector<std::uint32_t> order(flows.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](auto a, auto b) { return std::pair(flows[b].price(), a) < std::pair(flows[a].price(), b); });
  return order;
}

/// Every pair has some likely cost, but most pairs never happened. This gives each outgoing flow to the few incoming
/// ones that matter. What one of those gets too much or too little, it makes up for in the flows that follow.
class CallerChooser {
 public:
  CallerChooser(const Factors& factors, const Junction& junction)
      : junction_(junction), likely_(Margins(junction), PairFeatures(junction).weigh(factors)) {
    accounts_.reserve(junction.in.size());
    candidates_.reserve(junction.in.size());
    shares_.reserve(junction.in.size() + junction.out.size());
    for (const Calls& flow : junction.in) {
      accounts_.push_back({.cost = flow.cost,
                           .room = flow.cost,
                           .calls_per_cost = std::pow(static_cast<float>(flow.price() + kNotZero), -kPricePower)});
      calls_in_ += flow.calls;
    }
    for (std::size_t out = 0; out <= junction.out.size(); ++out) {
      for (std::size_t in = 0; in < accounts_.size(); ++in) accounts_[in].expected += likely_.of(out)[in];
    }
  }

  std::vector<Share> run() && {
    // Dear calls fit the fewest callers, so they choose first.
    for (const std::uint32_t out : dearest_first(junction_.out)) {
      const double all = weigh_callers(out);
      choose_worthy_callers(junction_.out[out], all);
      add_callers_for_room(junction_.out[out]);
      fill(out);
    }
    return std::move(shares_);
  }

 private:
  struct Account {
    double cost = 0;
    double room = 0;            // the cost that it has left
    double weight = 0;          // for the flow in hand
    double expected = 0;        // in the flows that are still to come
    double calls_per_cost = 0;  // only in relation to the others
  };
  struct Candidate {
    double weight;
    std::uint32_t in;
    double tightness = 0;

    bool operator<(const Candidate& other) const { return std::pair(weight, in) < std::pair(other.weight, other.in); }
  };

  /// Returns the sum of the weights.
  double weigh_callers(std::uint32_t out) {
    constexpr double kLastResort = 1e-3;  // earlier guesses may have left room nowhere
    const Calls& flow = junction_.out[out];
    const double indivisible_cost = flow.calls == 1 ? flow.cost : 0;
    const std::span<const double> likely = likely_.of(out);
    double all = 0;
    for (std::size_t in = 0; in < accounts_.size(); ++in) {
      Account& account = accounts_[in];
      account.weight = likely[in] * (account.room + kNotZero) / (account.expected + kNotZero);
      account.weight *= account.room < indivisible_cost ? kLastResort : 1;
      account.expected = std::max(account.expected - likely[in], 0.0);
      all += account.weight;
    }
    return all;
  }

  /// Those that probably made a call, and get a part that counts.
  void choose_worthy_callers(const Calls& flow, double all_weights) {
    const double calls = flow.calls > 0 ? std::max(flow.calls, 1.0) : HUGE_VAL;
    const double per_weight = 1 / (all_weights + DBL_MIN);
    candidates_.clear();
    for (std::uint32_t in = 0; in < accounts_.size(); ++in) {
      const double part = accounts_[in].weight * per_weight;
      const double cost = part * flow.cost;
      const double callers_cost = accounts_[in].cost;
      const bool made_a_call = part * calls >= kLeastCalls || (calls > 1 && cost > kMainPart * callers_cost);
      if (made_a_call && (part >= kLeastPart || cost > kLeastPart * callers_cost))
        candidates_.push_back({accounts_[in].weight, in});
    }
    if (static_cast<double>(candidates_.size()) <= calls) return;
    std::sort(candidates_.rbegin(), candidates_.rend());
    candidates_.resize(static_cast<std::size_t>(calls));
  }

  void add_callers_for_room(const Calls& flow) {
    constexpr double kTaken = -1;
    double room = 0;
    for (const Candidate& candidate : candidates_) {
      room += accounts_[candidate.in].room;
      accounts_[candidate.in].weight = kTaken;
    }
    const auto take = [&](std::uint32_t in) {
      candidates_.push_back({std::exchange(accounts_[in].weight, kTaken), in});
      room += accounts_[in].room;
    };
    const auto needs_more = [&] {
      return candidates_.empty() || (room < flow.cost && candidates_.size() < accounts_.size());
    };
    // One more is mostly enough, and far cheaper to find than an order.
    const auto is_lighter = [](const Account& a, const Account& b) { return a.weight < b.weight; };
    if (needs_more())
      take(static_cast<std::uint32_t>(std::max_element(accounts_.begin(), accounts_.end(), is_lighter) -
                                      accounts_.begin()));
    if (!needs_more()) return;
    std::vector<Candidate> others;
    for (std::uint32_t in = 0; in < accounts_.size(); ++in) others.push_back({accounts_[in].weight, in});
    std::make_heap(others.begin(), others.end());
    for (; needs_more() && !others.empty(); others.pop_back()) {
      std::pop_heap(others.begin(), others.end());
      take(others.back().in);
    }
  }

  /// Splits the flow by weight. What overflows one candidate goes to the others, so the tightest go first.
  void fill(std::uint32_t out) {
    for (Candidate& candidate : candidates_)
      candidate.tightness = candidate.weight / (accounts_[candidate.in].room + kNotZero);
    std::sort(candidates_.begin(), candidates_.end(), [](const Candidate& a, const Candidate& b) {
      return std::pair(a.tightness, a.in) > std::pair(b.tightness, b.in);
    });
    double weights = 0;
    for (const Candidate& candidate : candidates_) weights += candidate.weight;
    double rest = junction_.out[out].cost;
    const std::size_t first = shares_.size();
    for (const Candidate& candidate : candidates_) {
      Account& account = accounts_[candidate.in];
      const bool is_last = &candidate == &candidates_.back();
      const double part =
          std::min(account.room, is_last || weights <= candidate.weight ? rest : rest * candidate.weight / weights);
      weights -= candidate.weight;
      rest -= part;
      account.room -= part;
      if (part > 0 || (is_last && shares_.size() == first)) shares_.push_back({candidate.in, out, part});
    }
    share_calls(junction_.out[out], std::span(shares_).subspan(first));
  }

  void share_calls(const Calls& flow, std::span<Share> shares) const {
    const bool is_made_every_time = shares.size() > 1 && is_multiple(flow.calls, calls_in_);
    double all = 0;
    for (Share& share : shares) {
      share.calls = is_made_every_time ? junction_.in[share.in].calls + kNotZero
                                       : (share.cost + kNotZero) * accounts_[share.in].calls_per_cost;
      all += share.calls;
    }
    for (Share& share : shares) share.calls *= flow.calls / all;
  }

  const Junction& junction_;
  LikelyCosts likely_;
  double calls_in_ = 0;
  std::vector<Account> accounts_;
  std::vector<Candidate> candidates_;
  std::vector<Share> shares_;
};

/// A hub with too many pairs is cut into bands by cost per call, each with its part of the outgoing cost.
std::vector<Share> estimate_in_bands(const Factors& factors, const Junction& whole, std::size_t band_size) {
  const auto add_cost = [](double sum, const Calls& flow) { return sum + flow.cost; };
  const double passed_on = std::accumulate(whole.out.begin(), whole.out.end(), 0.0, add_cost) /
                           std::accumulate(whole.in.begin(), whole.in.end(), kNotZero, add_cost);
  const std::vector<std::uint32_t> ins = dearest_first(whole.in);
  const std::vector<std::uint32_t> outs = dearest_first(whole.out);
  std::vector<Share> shares;
  std::size_t next_out = 0;
  double used = 0;  // the fraction of the next outgoing flow that earlier bands took
  for (std::size_t first_in = 0; first_in < ins.size(); first_in += band_size) {
    const bool is_last = first_in + band_size >= ins.size();
    Junction band{whole.evidence, whole.node};
    for (std::size_t i = first_in; i < std::min(first_in + band_size, ins.size()); ++i)
      band.in.push_back(whole.in[ins[i]]);
    double budget = is_last ? HUGE_VAL : passed_on * std::accumulate(band.in.begin(), band.in.end(), 0.0, add_cost);
    const std::size_t first_out = next_out;
    while (next_out < outs.size() && budget > 0) {
      Calls& flow = band.out.emplace_back(whole.out[outs[next_out]]);
      const bool ends_here = (1 - used) * flow.cost <= budget;
      const double fraction = ends_here ? 1 - used : budget / flow.cost;
      flow.cost *= fraction;
      flow.calls *= fraction;
      budget = ends_here ? budget - flow.cost : 0;
      used = ends_here ? 0 : used + fraction;
      if (ends_here) ++next_out;
    }
    for (const Share& share : CallerChooser(factors, band).run()) {
      shares.push_back({ins[first_in + share.in], outs[first_out + share.out], share.cost, share.calls});
    }
  }
  std::stable_sort(shares.begin(), shares.end(), [](const Share& a, const Share& b) { return a.out < b.out; });
  return shares;
}

}  // namespace

std::vector<Share> estimate_shares(const Junction& junction) {
  static const Factors kFitted = factors_of(fitted_weights());
  return estimate_shares_by(kFitted, junction);
}

std::vector<Share> estimate_shares_by(const Factors& factors, const Junction& junction) {
  constexpr std::size_t kMostPairs = 1'000'000;
  if (junction.in.size() == 1 || junction.out.empty()) {
    std::vector<Share> shares;
    shares.reserve(junction.out.size());
    for (const Calls& out : junction.out)
      shares.push_back({0, static_cast<std::uint32_t>(shares.size()), out.cost, out.calls});
    return shares;
  }
  if (junction.in.size() * junction.out.size() <= kMostPairs) return CallerChooser(factors, junction).run();
  return estimate_in_bands(factors, junction, std::max<std::size_t>(kMostPairs / junction.out.size(), 1));
}

}  // namespace profkit
