#pragma once

#include <algorithm>
#include <cstdint>

namespace profkit {

/// From a recording's first moment to its last, in nanoseconds.
class TimeSpan {
 public:
  void add(std::int64_t time) {
    first_ = std::min(first_, time);
    last_ = std::max(last_, time);
  }

  /// 0 if it is not known.
  std::int64_t duration() const {
    std::int64_t length = 0;
    return first_ > last_ || __builtin_sub_overflow(last_, first_, &length) ? 0 : length;
  }

 private:
  std::int64_t first_ = INT64_MAX, last_ = INT64_MIN;
};

}  // namespace profkit
