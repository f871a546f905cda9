#pragma once

#include "formats/io/input.h"
#include "libanalysis/model/profile.h"

namespace profkit::perf_script {

/// The metrics of perf's events: each has its summed periods, if it has periods, and its number of samples.
class Events {
 public:
  enum class Id : std::uint32_t {};

  Id add(Metrics& metrics, std::string_view name, bool has_periods);

  void count(Id id, Cost period, std::span<Cost> costs) {
    Event& event = events_[id];
    if (event.period_column) add_cost(costs[*event.period_column], period);
    ++costs[event.count_column];
    event.longest_period = std::max(event.longest_period, period);
  }

  /// Counters that wrap around give periods that dwarf the real profile.
  void warn_of_outliers(const Profile& profile, const Input& input) const;

 private:
  struct Event {
    std::optional<std::size_t> period_column;
    std::size_t count_column = 0;
    Cost longest_period = 0;
  };

  Column<Event, Id> events_;
};

}  // namespace profkit::perf_script
