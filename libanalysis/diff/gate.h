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
    Change change;  ///< Between the medians, if there are several runs.
    bool is_of_medians = false;
    bool is_above = false;
    std::string unit{};
    bool is_estimated = false;

    /// Growth above the limit passes if it may be noise.
    bool trips() const { return is_above && change.is_real; }
  };

  /// Throws if the text is no limit.
  explicit Gate(std::string_view text);

  /// A verdict that does not trip means that the limit was checked and held. Where it could not be checked this throws,
  /// for reasons that docs/diff.md lists.
  Verdict check(const Comparison& comparison) const;

 private:
  /// `doubt` gets a reason why the limit cannot count as kept, if there is one.
  Change change_in_functions(const Comparison& comparison, const std::vector<Run>& runs, std::string& doubt) const;
  [[noreturn]] void refuse(std::string_view reason) const;

  std::string text_, metric_, pattern_;
  Amount amount_;
};

}  // namespace profkit
