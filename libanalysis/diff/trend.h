#pragma once

#include <deque>
#include <memory>

#include "libanalysis/diff/diff.h"
#include "libanalysis/measure/shifts.h"

namespace profkit {

/// A cost over a series of profiles, and where it changed.
struct Trend {
  struct Point {
    std::string name;
    Observation cost;
    bool is_estimated = false;
  };
  struct Event {
    Shift shift;
    std::string function{};  ///< If the shift is of its cost, while the total has no clear change.
    DiffReport report{};     ///< Of the profiles before and after. It has only the rows that its causes name.
  };

  std::string metric{}, unit{};
  std::string function{};  ///< If the cost is that of all stacks with this function.
  Amount least{};
  std::vector<Point> points{};
  std::vector<Event> events{};  ///< In order.

  /// Takes what it needs of a report, which then need not outlive it.
  void explain(Event& event, const DiffReport& report);

 private:
  std::shared_ptr<std::deque<std::string>> texts_ = std::make_shared<std::deque<std::string>>();
};

/// Takes profiles one at a time, and keeps only a few figures of each.
class TrendBuilder {
 public:
  explicit TrendBuilder(Amount least) { trend_.least = least; }

  /// Throws if the metric's name or unit is not that of the first.
  void add(std::string name, const Profile& profile, const Metric& metric);

  /// Its events are not yet explained. Those of a function go by its name alone, so they may be mere renames.
  Trend finish() &&;

 private:
  void add_function_events(bool is_noisy);

  Trend trend_;
  std::map<std::string, std::map<std::size_t, Observation>, std::less<>> self_costs_;  // by function and point
};

}  // namespace profkit
