#pragma once

#include "formats/requests/result.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit {

/// One metric's costs, for people.
struct Figures {
  explicit Figures(const Result& result)
      : metric(result.metric), total(result.profile->whole(metric)), provenance(result.provenance) {}
  std::string amount(Cost cost, bool is_estimated = false) const {
    return (is_estimated ? "~" : "") + in_human_units(static_cast<double>(cost), metric.unit);
  }
  std::string share(Cost cost) const { return percent(cost, total); }
  std::string headline() const { return metric.name + ": " + amount(total, provenance.has_estimated_total); }

  const Metric& metric;
  Cost total;
  const Provenance& provenance;
};

inline constexpr std::string_view kEstimateLegend = "~ estimated: the recording does not decide this figure";

}  // namespace profkit
