#include "formats/common/perf_events.h"

#include <fmt/format.h>

#include "libanalysis/model/event_name.h"
#include "libanalysis/support/text.h"

namespace profkit::perf_script {

Events::Columns Events::columns_for(Metrics& metrics, std::string_view name, bool has_periods) const {
  if (const auto declared = declared_.find(name); declared != declared_.end()) return declared->second;
  const std::string_view event = EventName(name).event;
  const bool is_time = event.starts_with("cpu-clock") || event.starts_with("task-clock") || event == kOffCpuEvent;
  Columns columns;
  if (has_periods)
    columns.periods = metrics.intern(name.empty() ? "period" : name, is_time ? "nanoseconds" : kEventsUnit);
  const std::string count_name = has_periods ? sample_count_name(name) : std::string(name);
  columns.counts = metrics.intern(name.empty() ? kSamplesUnit : count_name, kSamplesUnit);
  return columns;
}

Events::Id Events::add(Metrics& metrics, std::string_view name, bool has_periods) {
  Event event;
  // The sum comes first, which makes it the default.
  if (const EventName parts(name); parts.is_of_one_core_kind())
    event.all_cores = columns_for(metrics, parts.on_all_cores(), has_periods);
  event.own = columns_for(metrics, name, has_periods);
  return events_.push_back(event);
}

void Events::warn_of_outliers(const Profile& profile, const Input& input) const {
  constexpr Cost kEnoughSamples = 100, kLargeShare = 4;
  const std::vector<Cost> totals = profile.totals();
  for (const auto& [own, all_cores, longest] : events_) {
    const auto [periods, counts] = own;
    if (!periods || !counts) continue;
    const std::size_t count = *counts;
    if (totals[count] < kEnoughSamples || longest <= totals[*periods] / kLargeShare) continue;
    input.warn(0, fmt::format("one of {} samples has {} of all {}; if its period is broken, use --metric {}",
                              with_commas(totals[count]), percent(longest, totals[*periods]),
                              profile.metrics.stored[*periods].name, shell_quoted(profile.metrics.stored[count].name)));
  }
}

}  // namespace profkit::perf_script
