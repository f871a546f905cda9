#pragma once

#include "libanalysis/diff/diff.h"
#include "libanalysis/support/amount.h"

namespace profkit {

/// A limit on growth: "[METRIC=]AMOUNT[@REGEX]", such as "2%", "Ir=1000000" or "5%@^parse".
/// With a pattern it is on the cost of all stacks that hold a matching function, and otherwise on the total.
class Gate {
 public:
  struct Verdict {
    std::string limit;
    std::string metric;
    Change change;
    bool is_above = false;

    /// Growth above the limit passes if it may be noise.
    bool trips() const { return is_above && change.is_real; }
  };

  /// Throws if the text is no limit.
  explicit Gate(std::string_view text);

  /// Throws if it could never trip: the metric or the functions are missing, or normalising fixes the total.
  Verdict check(const Comparison& comparison) const;

 private:
  std::string text_, metric_, pattern_;
  Amount amount_;
};

}  // namespace profkit
