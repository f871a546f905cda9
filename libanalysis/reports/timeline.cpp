#include "libanalysis/reports/timeline.h"

namespace profkit {
namespace {

/// Counted from `origin`.
std::optional<Timeline::Span> span_of(const Stacks& stacks, std::int64_t origin) {
  std::optional<Timeline::Span> span;
  for (const Sample& sample : stacks.samples) {
    if (sample.time == Sample::kNoTime) continue;
    Cost time = sample.time;
    add_cost(time, -origin);
    Cost end = time;
    add_cost(end, 1);
    span = {std::min(span ? span->start : time, time), std::max(span ? span->end : end, end)};
  }
  return span;
}

class TrackBuilder {
 public:
  TrackBuilder(const Profile& recorded, const Profile& kept, const Metric& metric, const Timeline& frame)
      : recorded_(*recorded.stacks()),
        kept_(*kept.stacks()),
        metric_(metric),
        frame_(frame),
        origin_(recorded.first_time()) {}

  /// A track for each number that `track_of(labels)` gives.
  template <typename TrackOf>
  std::vector<Timeline::Track> tracks(std::size_t count, TrackOf track_of) const {
    std::vector<Timeline::Track> all(count, {.first_bin = frame_.bin_count});
    for_each_sample(recorded_, [&](LabelSetId labels, std::size_t bin, Cost /*cost*/) {
      Timeline::Track& track = all[track_of(labels)];
      track.first_bin = std::min(track.first_bin, bin);
    });
    const auto add = [&](const Stacks& stacks, auto total, auto bins) {
      for_each_sample(stacks, [&](LabelSetId labels, std::size_t bin, Cost cost) {
        Timeline::Track& track = all[track_of(labels)];
        const std::size_t place = bin - std::min(track.first_bin, bin);
        if (place >= (track.*bins).size()) (track.*bins).resize(place + 1);
        add_cost((track.*bins)[place], cost);
        add_cost(track.*total, cost);
      });
    };
    add(recorded_, &Timeline::Track::total, &Timeline::Track::bins);
    add(kept_, &Timeline::Track::kept_total, &Timeline::Track::kept_bins);
    return all;
  }

  std::vector<Timeline::Track> tracks(const LabelGroups& groups) const {
    if (!groups.is_known()) return {};
    std::vector<Timeline::Track> all =
        tracks(groups.size(), [&](LabelSetId labels) { return row_of(groups.group_of(labels)); });
    for (std::size_t index = 0; index < all.size(); ++index) all[index].group = groups[static_cast<Groups::Id>(index)];
    std::erase_if(all, [](const Timeline::Track& track) { return track.bins.empty(); });
    std::stable_sort(all.begin(), all.end(), [](const auto& a, const auto& b) { return a.total > b.total; });
    return all;
  }

 private:
  /// Of those within the span.
  template <typename Visit>
  void for_each_sample(const Stacks& stacks, Visit visit) const {
    const auto [start, end] = frame_.span;
    const double bins_per_nanosecond = static_cast<double>(frame_.bin_count) / static_cast<double>(end - start);
    for (const std::size_t row : stacks.samples.ids()) {
      const Sample& sample = stacks.samples[row];
      if (sample.time == Sample::kNoTime) continue;
      const std::int64_t time = sample.time - origin_;
      if (time < start || time >= end) continue;
      const auto bin = static_cast<std::size_t>(static_cast<double>(time - start) * bins_per_nanosecond);
      visit(sample.labels, std::min(bin, frame_.bin_count - 1), metric_.of(stacks.samples.costs(row)));
    }
  }

  const Stacks &recorded_, &kept_;
  const Metric& metric_;
  const Timeline& frame_;
  std::int64_t origin_;
};

}  // namespace

Timeline timeline(const Profile& recorded, const Profile& kept, const Metric& metric, const TimelineOptions& options) {
  const std::int64_t origin = recorded.first_time();
  if (origin == Sample::kNoTime) throw Error("the samples of this profile have no times");
  Timeline result{.span = span_of(*recorded.stacks(), origin).value_or(Timeline::Span{0, 1}),
                  .kept_span = span_of(*kept.stacks(), origin),
                  .bin_count = std::max<std::size_t>(options.bins, 1)};
  if (options.fits_kept && result.kept_span) result.span = *result.kept_span;

  const TrackBuilder builder(recorded, kept, metric, result);
  result.whole = builder.tracks(1, [](LabelSetId /*labels*/) { return std::size_t{0}; }).front();
  result.processes = builder.tracks(LabelGroups(kept, GroupBy::process));
  result.threads = builder.tracks(LabelGroups(kept, GroupBy::thread));
  return result;
}

}  // namespace profkit
