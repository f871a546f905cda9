#pragma once

#include "formats/format.h"

namespace profkit::perf_script {

/// Where the samples of one perf event are added up.
struct EventColumns {
  std::optional<std::size_t> period;
  std::size_t count = 0;

  void add(std::span<Cost> costs, Cost own_period) const {
    if (period) add_cost(costs[*period], own_period);
    ++costs[count];
  }
};
EventColumns add_event(Metrics& metrics, std::string_view name, bool has_periods);

bool sniff(std::string_view head);
Profile read(Input& input, const ReadOptions& options);
void write(const Profile& profile, Output& output, const WriteOptions& options);

}  // namespace profkit::perf_script
