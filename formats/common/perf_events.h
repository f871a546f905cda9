#pragma once

#include <map>
#include <optional>
#include <string>

#include "formats/io/input.h"
#include "libanalysis/model/profile.h"

namespace profkit::perf_script {

inline constexpr std::size_t kDefaultMaxStack = 127;  ///< kernel.perf_event_max_stack

/// The metrics of perf's events: each has its summed periods, if it has periods, and its number of samples.
/// An event of one kind of core also counts for the same event on all cores.
class Events {
 public:
  enum class Id : std::uint32_t {};

  struct Columns {
    std::optional<std::size_t> periods{}, counts{};
  };

  /// The columns of an event that has no metrics of the usual names. They must be set before it is added.
  Columns& declare(std::string_view name) { return declared_[std::string(name)]; }

  Id add(Metrics& metrics, std::string_view name, bool has_periods);

  void count(Id id, Cost period, std::span<Cost> costs) {
    Event& event = events_[id];
    count_in(event.own, period, costs);
    count_in(event.all_cores, period, costs);
    event.longest_period = std::max(event.longest_period, period);
  }

  /// Counters that wrap around give periods that dwarf the real profile.
  void warn_of_outliers(const Profile& profile, const Input& input) const;

 private:
  struct Event {
    Columns own, all_cores;
    Cost longest_period = 0;
  };

  static void count_in(const Columns& columns, Cost period, std::span<Cost> costs) {
    if (columns.periods) add_cost(costs[*columns.periods], period);
    if (columns.counts) ++costs[*columns.counts];
  }

  Columns columns_for(Metrics& metrics, std::string_view name, bool has_periods) const;

  Column<Event, Id> events_;
  std::map<std::string, Columns, std::less<>> declared_;
};

/// The event of `perf record --off-cpu`, whose periods are the time that a thread was blocked.
inline constexpr std::string_view kOffCpuEvent = "offcpu-time";

}  // namespace profkit::perf_script
