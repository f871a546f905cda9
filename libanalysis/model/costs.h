#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "libanalysis/support/column.h"

namespace profkit {

using Cost = std::int64_t;

[[noreturn]] inline void throw_overflow() { throw Error("costs add up to more than a 64-bit integer can hold"); }

inline void add_cost(Cost& sum, Cost cost) {
  if (__builtin_add_overflow(sum, cost, &sum)) throw_overflow();
}

inline Cost multiply_cost(Cost cost, Cost factor) {
  if (__builtin_mul_overflow(cost, factor, &cost)) throw_overflow();
  return cost;
}

inline void add_costs(std::span<Cost> sums, std::span<const Cost> costs) {
  for (std::size_t metric = 0; metric < costs.size(); ++metric) add_cost(sums[metric], costs[metric]);
}

inline bool any_cost(std::span<const Cost> costs) {
  return std::any_of(costs.begin(), costs.end(), [](Cost cost) { return cost != 0; });
}

/// One cost per metric for each of a number of rows. A row's costs lie side by side.
class CostMatrix {
 public:
  explicit CostMatrix(std::size_t width = 0, std::size_t rows = 0) : width_(width), rows_(rows), costs_(width * rows) {}

  std::size_t width() const { return width_; }
  std::size_t size() const { return rows_; }

  template <typename Id>
  std::span<Cost> operator[](Id row) {
    return {costs_.begin() + row_of(row) * width_, width_};
  }
  template <typename Id>
  std::span<const Cost> operator[](Id row) const {
    return {costs_.begin() + row_of(row) * width_, width_};
  }

  /// Adds a row of zeros. Earlier spans become invalid.
  std::span<Cost> add_row() {
    Cost* costs = costs_.extend(width_);
    if (width_ == 1) {
      *costs = 0;  // spares the commonest case a call to memset
    } else {
      std::fill_n(costs, width_, 0);
    }
    ++rows_;
    return {costs, width_};
  }

  void resize(std::size_t rows) {
    rows_ = rows;
    costs_.resize(rows * width_);
  }

  /// Adds metrics, at zero cost, until there are `width`.
  void widen(std::size_t width) {
    if (width <= width_) return;
    CostMatrix wider(width, rows_);
    for (std::size_t row = 0; row < rows_; ++row) add_costs(wider[row], (*this)[row]);
    *this = std::move(wider);
  }

 private:
  std::size_t width_;
  std::size_t rows_;
  Column<Cost> costs_;
};

/// Rows of some kind, each with its costs.
template <typename Row>
class CostTable {
 public:
  explicit CostTable(std::size_t width = 0) : costs_(width) {}

  std::size_t width() const { return costs_.width(); }
  std::size_t size() const { return rows_.size(); }
  bool empty() const { return rows_.empty(); }
  IdRange<std::size_t> ids() const { return rows_.ids(); }
  Row& operator[](std::size_t row) { return rows_[row]; }
  const Row& operator[](std::size_t row) const { return rows_[row]; }
  Row* begin() { return rows_.begin(); }
  Row* end() { return rows_.end(); }
  const Row* begin() const { return rows_.begin(); }
  const Row* end() const { return rows_.end(); }
  std::span<Cost> costs(std::size_t row) { return costs_[row]; }
  std::span<const Cost> costs(std::size_t row) const { return costs_[row]; }

  /// Starts to bring a row and its costs into the processor's cache.
  void prefetch(std::size_t row) const {
    __builtin_prefetch(&rows_[row]);
    __builtin_prefetch(costs_[row].data());
  }

  /// Adds a row and returns its costs, all zero. Earlier spans and references become invalid.
  std::span<Cost> add(const Row& row) {
    rows_.push_back(row);
    return costs_.add_row();
  }
  void add(const Row& row, std::span<const Cost> costs) { add_costs(add(row), costs); }
  /// Of all rows, for each metric.
  std::vector<Cost> sums() const {
    std::vector<Cost> result(width());
    for (const std::size_t row : ids()) add_costs(result, costs(row));
    return result;
  }

  void widen(std::size_t width) { costs_.widen(width); }

  void scale(std::size_t metric, Cost factor) {
    for (const std::size_t row : ids()) costs_[row][metric] = multiply_cost(costs_[row][metric], factor);
  }
  void resize(std::size_t rows) {
    rows_.resize(rows);
    costs_.resize(rows);
  }

  /// Removes the rows whose number `is_gone` accepts, and keeps the others in order.
  template <typename Predicate>
  void erase_if(Predicate is_gone) {
    std::size_t kept = 0;
    for (const std::size_t row : ids()) {
      if (is_gone(row)) continue;
      rows_[kept] = rows_[row];
      for (std::size_t metric = 0; metric < width(); ++metric) costs_[kept][metric] = costs_[row][metric];
      ++kept;
    }
    resize(kept);
  }

 private:
  Column<Row> rows_;
  CostMatrix costs_;
};

}  // namespace profkit
