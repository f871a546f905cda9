#pragma once

#include <cstdint>
#include <numeric>
#include <span>

#include "libanalysis/support/column.h"

namespace profkit {

/// Row numbers grouped by a small key, such as arcs by caller. Rows keep their order within a bucket.
class Buckets {
 public:
  template <typename KeyOfRow>
  Buckets(std::size_t key_count, std::size_t row_count, KeyOfRow key_of) : starts_(key_count + 2), rows_(row_count) {
    for (std::size_t row = 0; row < row_count; ++row) ++starts_[row_of(key_of(row)) + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::uint32_t row = 0; row < row_count; ++row) rows_[starts_[row_of(key_of(row)) + 1]++] = row;
  }

  template <typename Key>
  std::span<const std::uint32_t> operator[](Key key) const {
    return {rows_.begin() + starts_[row_of(key)], rows_.begin() + starts_[row_of(key) + 1]};
  }
  template <typename Key>
  std::span<std::uint32_t> operator[](Key key) {
    return {rows_.begin() + starts_[row_of(key)], rows_.begin() + starts_[row_of(key) + 1]};
  }

 private:
  Column<std::uint32_t> starts_;
  Column<std::uint32_t> rows_;
};

}  // namespace profkit
