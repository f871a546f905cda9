#include "libanalysis/attribution/round_shares.h"

#include <algorithm>
#include <numeric>
#include "libanalysis/support/apportion.h"

namespace profkit {
namespace {

class ShareRounder {
 public:
  ShareRounder(const std::vector<Share>& shares, CostMatrix& in, const CostMatrix& out)
      : shares_(shares), left_(in), out_(out), cells_(in.width()) {
    cells_.resize(shares.size());
    for (const std::size_t row : cells_.ids()) cells_[row] = {shares[row].in, shares[row].out};
  }

  CostTable<Cell> run(std::span<const std::int64_t> calls, std::size_t guide) && {
    for (metric_ = 0; metric_ < left_.width(); ++metric_) round_metric();
    for_each_outflow([&](std::size_t first, std::size_t count) {
      const std::int64_t all = calls[shares_[first].out];
      const std::int64_t least = all >= static_cast<std::int64_t>(count) ? 1 : 0;
      apportion(
          all - least * static_cast<std::int64_t>(count), count,
          [&](std::size_t i) { return std::max(shares_[first + i].calls - static_cast<double>(least), 1e-9); },
          [&](std::size_t i, Cost part) { cells_[first + i].calls = least + part; });
    });
    metric_ = guide;
    if (cells_.width() > 1) complete_cells();
    return std::move(cells_);
  }

 private:
  Cost& left(std::size_t in) { return left_[in][metric_]; }
  Cost& amount(std::size_t cell) { return cells_.costs(cell)[metric_]; }

  template <typename Visit>
  void for_each_outflow(Visit visit) const {
    for (std::size_t first = 0, end = 0; first < shares_.size(); first = end) {
      while (end < shares_.size() && shares_[end].out == shares_[first].out) ++end;
      visit(first, end - first);
    }
  }

  bool has_negative_cost() {
    Cost spare = 0;
    for (std::size_t in = 0; in < left_.size(); ++in) {
      if (left(in) < 0) return true;
      add_cost(spare, left(in));
    }
    for (std::size_t out = 0; out < out_.size(); ++out) {
      if (out_[out][metric_] < 0) return true;
      spare -= out_[out][metric_];
    }
    return spare < 0;
  }

  Cost take(std::size_t cell, Cost wanted) {
    const Cost taken = is_signed_ ? wanted : std::min(wanted, left(cells_[cell].in));
    add_cost(amount(cell), taken);
    add_cost(left(cells_[cell].in), -taken);
    return taken;
  }

  void round_metric() {
    is_signed_ = has_negative_cost();
    std::vector<std::pair<std::uint32_t, Cost>> deficits;
    for_each_outflow([&](std::size_t first, std::size_t count) {
      Cost missing = out_[shares_[first].out][metric_];
      if (missing == 0) return;
      apportion(
          missing, count, [&](std::size_t i) { return shares_[first + i].cost; },
          [&](std::size_t i, Cost part) { missing -= take(first + i, part); });
      if (missing != 0) deficits.emplace_back(shares_[first].out, missing);
    });
    by_spare_.clear();
    for (auto [out, missing] : deficits) {
      while (missing > 0) {
        const Cost moved = shift_cost(out, missing);
        missing -= moved > 0 ? moved : take(add_cell(out), missing);
      }
    }
  }

  void index_cells() {
    cells_of_in_.resize(left_.size());
    cells_of_out_.resize(out_.size());
    visited_.resize(out_.size());
    for (; indexed_ < cells_.size(); ++indexed_) {
      cells_of_in_[cells_[indexed_].in].push_back(indexed_);
      cells_of_out_[cells_[indexed_].out].push_back(indexed_);
    }
  }

  /// Makes room for `start` in an inflow that is used up, by moving another outflow's part to an inflow that is not.
  /// This is an augmenting path, searched breadth first and not far. Returns how much `start` gained.
  Cost shift_cost(std::uint32_t start, Cost missing) {
    constexpr std::size_t kMostSteps = 4000;
    struct Step {
      std::uint32_t out;
      std::size_t previous;  // step
      std::size_t grown;     // the previous outflow's cell, which takes the place of
      std::size_t shrunk;    // this outflow's cell
    };
    index_cells();
    std::vector<Step> steps{{start, 0, 0, 0}};
    visited_[start] = ++search_;
    std::size_t effort = 0;
    for (std::size_t at = 0; at < steps.size() && effort < kMostSteps; ++at) {
      for (const std::size_t cell : cells_of_out_[steps[at].out]) {
        if (left(cells_[cell].in) == 0) continue;
        Cost moved = missing;
        for (std::size_t step = at; step > 0; step = steps[step].previous)
          moved = std::min(moved, amount(steps[step].shrunk));
        moved = take(cell, moved);
        for (std::size_t step = at; step > 0; step = steps[step].previous) {
          amount(steps[step].shrunk) -= moved;
          amount(steps[step].grown) += moved;
        }
        return moved;
      }
      for (const std::size_t cell : cells_of_out_[steps[at].out]) {
        for (const std::size_t other : cells_of_in_[cells_[cell].in]) {
          if (++effort > kMostSteps) break;
          if (amount(other) > 0 && std::exchange(visited_[cells_[other].out], search_) != search_) {
            steps.push_back({cells_[other].out, at, cell, other});
          }
        }
      }
    }
    return 0;
  }

  /// Cache misses without instructions would be absurd, so such a cell gets some from the dearest cell beside it.
  void complete_cells() {
    for (const std::size_t cell : cells_.ids()) {
      if (amount(cell) != 0 || !any_cost(cells_.costs(cell))) continue;
      index_cells();
      const std::vector<std::size_t>& beside = cells_of_out_[cells_[cell].out];
      const std::size_t donor =
          *std::max_element(beside.begin(), beside.end(), [&](auto a, auto b) { return amount(a) < amount(b); });
      const Cost largest = *std::max_element(cells_.costs(cell).begin(), cells_.costs(cell).end());
      const Cost moved = std::min({largest, amount(donor) / 2, left(cells_[cell].in)});
      if (moved <= 0) continue;
      take(cell, moved);
      take(donor, -moved);
      if (cells_[donor].calls > 1 && cells_[cell].calls == 0) cells_[donor].calls -= ++cells_[cell].calls;
    }
  }

  /// A new cell for `out`, in the inflow that had the most to spare.
  std::size_t add_cell(std::uint32_t out) {
    if (by_spare_.empty()) {
      by_spare_.resize(left_.size());
      std::iota(by_spare_.begin(), by_spare_.end(), 0);
      std::stable_sort(by_spare_.begin(), by_spare_.end(), [&](auto a, auto b) { return left(a) < left(b); });
    }
    while (left(by_spare_.back()) == 0) by_spare_.pop_back();
    cells_.add({by_spare_.back(), out});
    return cells_.size() - 1;
  }

  const std::vector<Share>& shares_;
  CostMatrix& left_;
  const CostMatrix& out_;
  CostTable<Cell> cells_;  // one for each share, then the added ones
  std::size_t metric_ = 0;
  bool is_signed_ = false;

  std::vector<std::vector<std::size_t>> cells_of_in_, cells_of_out_;
  std::size_t indexed_ = 0;
  std::vector<std::size_t> visited_;
  std::size_t search_ = 0;
  std::vector<std::uint32_t> by_spare_;
};

}  // namespace

CostTable<Cell> round_shares(const std::vector<Share>& shares, CostMatrix& in, const CostMatrix& out,
                             std::span<const std::int64_t> calls, std::size_t guide) {
  if (in.size() > 1) return ShareRounder(shares, in, out).run(calls, guide);
  CostTable<Cell> cells(in.width());
  cells.resize(out.size());
  for (std::uint32_t row = 0; row < out.size(); ++row) {
    cells[row] = {0, row, calls[row]};
    add_costs(cells.costs(row), out[row]);
    for (std::size_t metric = 0; metric < in.width(); ++metric) add_cost(in[0][metric], -out[row][metric]);
  }
  return cells;
}

}  // namespace profkit
