#pragma once

#include <optional>

#include "libanalysis/model/metrics.h"

namespace profkit {

/// A metric, a sum of metrics, or the ratio of two of those.
struct MetricColumn {
  std::string title;  ///< As it was typed.
  Metric metric;      ///< Of a ratio, the numerator.
  std::optional<Metric> divisor{};
};

/// A column's figure for some costs. A ratio keeps both its sums, and is divided last.
struct ColumnValue {
  Cost cost = 0;
  std::optional<Cost> divisor{};
  bool is_estimated = false;
  bool is_nearly_exact = false;  ///< Though estimated, it is known to within 0.1%.

  /// Whether text shows a ~.
  bool is_marked() const { return is_estimated && !is_nearly_exact; }

  /// Nothing for a ratio whose divisor is 0.
  std::optional<double> number() const;
};

/// Reads a list such as "Ir,D1mr/Dr,(D1mr+D1mw)/(Dr+Dw),Ir+10*Bcm". Names may hold any of these signs, so the longest
/// that fits is taken. An empty list gives the default metric.
std::vector<MetricColumn> parse_metric_columns(const Metrics& metrics, std::string_view list);

/// The first metric or sum in such a list.
Metric leading_metric(const Metrics& metrics, std::string_view list);

}  // namespace profkit
