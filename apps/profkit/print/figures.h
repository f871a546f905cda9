#pragma once

#include <fmt/format.h>

#include "formats/requests/result.h"
#include "libanalysis/reports/page.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit {

inline std::string marked(const std::string& figure, bool is_estimated) { return is_estimated ? '~' + figure : figure; }

/// A ratio has four digits, and is a dash where it divides by 0.
inline std::string column_figure(const ColumnValue& value, const MetricColumn& column) {
  if (!column.divisor) return marked(readable_amount(value.cost, column.metric.unit), value.is_marked());
  const std::optional<double> ratio = value.number();
  constexpr double kWhole = 1000;
  if (!ratio) return "-";
  return marked(std::abs(*ratio) >= kWhole ? readable_amount(*ratio, "") : fmt::format("{:.4g}", *ratio),
                value.is_marked());
}

/// One metric's costs, for people.
struct Figures {
  explicit Figures(const Result& result)
      : metric(result.metric), total(result.profile->whole(metric)), provenance(result.provenance) {}
  std::string amount(Cost cost, bool is_estimated = false) const {
    return marked(in_human_units(static_cast<double>(cost), metric.unit), is_estimated);
  }
  std::string share(Cost cost) const { return percent(cost, total); }
  std::string headline() const { return metric.name + ": " + amount(total, provenance.has_estimated_total); }

  const Metric& metric;
  Cost total;
  const Provenance& provenance;
};

}  // namespace profkit
