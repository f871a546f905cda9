#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libanalysis/model/costs.h"

namespace profkit {

/// The unit of a metric that counts samples.
inline constexpr std::string_view kSamplesUnit = "samples";
/// The unit of a metric that counts whatever its name says.
inline constexpr std::string_view kEventsUnit = "events";

/// Ends the name of a metric whose total was measured, but whose stacks are a guess. Every format keeps a name.
inline constexpr std::string_view kEstimatedEnding = "-estimated";

/// A kind of cost: one stored column, or a weighted sum of them (callgrind's derived events).
struct Metric {
  struct Term {
    std::size_t column = 0;
    Cost factor = 1;
  };

  std::string name{};
  std::string unit{};
  std::string description{};
  std::vector<Term> terms{};

  bool has_estimated_stacks() const { return name.ends_with(kEstimatedEnding); }

  /// This metric's cost in a row.
  Cost of(std::span<const Cost> costs) const {
    Cost sum = 0;
    for (const Term& term : terms) add_cost(sum, multiply_cost(costs[term.column], term.factor));
    return sum;
  }
};

struct Metrics {
  static constexpr std::size_t kMaxStored = 4096;

  std::vector<Metric> stored;  ///< One for each column of costs.
  std::vector<Metric> derived;
  std::string default_name;  ///< Empty unless the profile names its own default.

  /// The column of this name, added if it is new. Throws if it exists with another unit.
  std::size_t intern(std::string_view name, std::string_view unit);

  std::optional<std::size_t> column_of(std::string_view name) const;

  /// The profile's own default, else the first.
  std::size_t default_column() const { return column_of(default_name).value_or(0); }

  /// The metric of this name, else the only one with this unit; the default for "". Throws if there is none.
  const Metric& find(std::string_view name) const;

  bool has(std::string_view name) const;

  /// The metrics of later columns become derived ones that are always 0, and so take no memory.
  void keep_columns(std::size_t count);

  /// Does nothing if no column has that name.
  void rename(std::string_view name, std::string_view new_name);

  /// The stored metrics, then the derived ones.
  std::vector<Metric> all() const;
};

/// The name of the metric that counts the samples of `event`, beside the one that sums their periods.
std::string sample_count_name(std::string_view event);
/// The reverse. Any other name stays as it is.
std::string_view sampled_event(std::string_view count_name);

}  // namespace profkit
