#pragma once

#include "libanalysis/model/metrics.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit {

/// One metric's costs, for people.
struct Figures {
  std::string amount(Cost cost, bool is_estimated = false) const {
    return (is_estimated ? "~" : "") + in_human_units(static_cast<double>(cost), metric.unit);
  }
  std::string share(Cost cost) const { return percent(cost, total); }
  std::string headline() const { return metric.name + ": " + amount(total); }

  const Metric& metric;
  Cost total;
};

inline constexpr std::string_view kEstimateLegend = "~ estimated: the recording does not decide this figure";

}  // namespace profkit
