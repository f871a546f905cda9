#pragma once

#include "libanalysis/reports/label_groups.h"

namespace profkit {

struct TimelineOptions {
  std::size_t bins = 1000;
  bool fits_kept = false;  ///< Span only the time of the samples that the passes kept.
  bool operator==(const TimelineOptions&) const = default;
};

/// Cost over time, before and after some passes. Times are nanoseconds since the first sample, as --time counts them.
struct Timeline {
  struct Span {
    std::int64_t start = 0, end = 0;  ///< It ends just after its last sample.
  };
  struct Track {
    LabelGroups::Group group{};
    Cost total = 0, kept_total = 0;
    std::size_t first_bin = 0;
    std::vector<Cost> bins{}, kept_bins{};  ///< From `first_bin` to the last that has a sample.
  };

  Span span;
  std::optional<Span> kept_span{};
  std::size_t bin_count = 0;
  Track whole{};
  std::vector<Track> processes{}, threads{};  ///< The dearest first. None if the samples do not say.
};

/// `kept` is what passes made of `recorded`. Throws unless samples have times.
Timeline timeline(const Profile& recorded, const Profile& kept, const Metric& metric, const TimelineOptions& options);

}  // namespace profkit
