#include "formats/perf_script/events.h"

#include <fmt/core.h>

#include "libanalysis/support/text.h"

namespace profkit::perf_script {

Events::Id Events::add(Metrics& metrics, std::string_view name, bool has_periods) {
  Event event;
  const bool is_time = name.starts_with("cpu-clock") || name.starts_with("task-clock");
  if (has_periods)
    event.period_column = metrics.intern(name.empty() ? "period" : name, is_time ? "nanoseconds" : kEventsUnit);
  const std::string count_name = has_periods ? sample_count_name(name) : std::string(name);
  event.count_column = metrics.intern(name.empty() ? kSamplesUnit : count_name, kSamplesUnit);
  return events_.push_back(event);
}

void Events::warn_of_outliers(const Profile& profile, const Input& input) const {
  constexpr Cost kEnoughSamples = 100, kLargeShare = 4;
  const std::vector<Cost> totals = profile.totals();
  for (const auto& [periods, count, longest] : events_) {
    if (!periods || totals[count] < kEnoughSamples || longest <= totals[*periods] / kLargeShare) continue;
    input.warn(0, fmt::format("one of {} samples has {} of all {}; if its period is broken, use --metric {}",
                              with_commas(totals[count]), percent(longest, totals[*periods]),
                              profile.metrics.stored[*periods].name, shell_quoted(profile.metrics.stored[count].name)));
  }
}

}  // namespace profkit::perf_script
