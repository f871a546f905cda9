#include <fmt/format.h>

#include <cmath>

#include "formats/common/legend.h"
#include "formats/common/stack_collector.h"
#include "formats/io/json_document.h"
#include "formats/speedscope/speedscope.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit::speedscope {
namespace {

class Reader {
 public:
  Reader(Json root, Detail detail) : root_(root), collector_(detail), frames_(root["shared"]["frames"].size()) {}

  Profile read() && {
    const Json profiles = root_["profiles"];
    if (!profiles.is_array()) throw Error("it has no profiles");
    if (is_ours_ && profiles.size() > 1)
      throw Error("it holds the two sides of a comparison; give diff the profiles themselves");
    for (const std::size_t row : profiles.rows()) {
      const Json profile = profiles[row];
      choose_metric(profile);
      labels_ = profiles.size() > 1 ? collector_.thread({profile["name"].text()}) : LabelSetId::none;
      const std::string_view type = profile["type"].text();
      if (type != "sampled" && type != "evented")
        throw Error(fmt::format("a profile has the unknown type {}", excerpt(type)));
      type == "sampled" ? read_samples(profile) : read_events(profile);
    }
    return std::move(collector_).finish();
  }

 private:
  void choose_metric(Json profile) {
    const std::string_view unit_name = profile["unit"].text();
    const Unit* const unit = find_unit(unit_name);
    if (unit == nullptr && unit_name != "none")
      throw Error(fmt::format("a profile has the unknown unit {}", excerpt(unit_name)));
    is_time_ = is_time(unit_name);
    factor_ = unit != nullptr ? static_cast<double>(unit->size) : 1;
    if (const std::optional<Legend> legend = Legend::parse(profile["profkit"].text())) {
      const Unit* const own = find_unit(legend->get("unit"));
      factor_ /= own != nullptr ? static_cast<double>(own->size) : 1;
      column_ = collector_.metric(legend->get("metric"), legend->get("unit"));
      legend->apply_to(collector_.profile);
    } else if (is_time_) {
      column_ = collector_.metric("time", "nanoseconds");
    } else {
      column_ =
          unit_name == "bytes" ? collector_.metric("space", "bytes") : collector_.metric(kSamplesUnit, kSamplesUnit);
    }
    if (profile["name"].text().ends_with("(estimated call paths)"))
      collector_.profile.metadata.provenance.has_estimated_paths = true;
  }

  FrameId frame_for(Json number) {
    const std::optional<std::size_t> row = number.row_in(frames_.size(), "frame");
    if (!row) throw Error("a stack or an event lacks its frame");
    std::optional<FrameId>& known = frames_[*row];
    if (known) return *known;
    const Json frame = root_["shared"]["frames"][*row];
    FunctionView function{frame["name"].text(), frame["object"].text(), frame["file"].text()};
    if (function.file == function.object) function.file = {};
    if (!function.object.empty()) take_suffix(function.name, fmt::format(" in {}", base_name(function.object)));
    if (!frame["kind"].is_null())
      function.kind = static_cast<FunctionKind>(index_of_name(frame["kind"].text(), kKindNames, "kind"));
    return known.emplace(
        collector_.frame({.function = function, .line = static_cast<std::uint32_t>(frame["line"].integer_or(0))}));
  }

  Cost position_of(double value) const {
    constexpr double kLargest = 9e18;
    if (!(std::abs(value * factor_) < kLargest)) throw Error("a number does not fit 64 bits");
    return std::llround(value * factor_);
  }

  /// Ours stand one after the other by stack, so their positions are no times.
  void add(StackId stack, Cost from, Cost to) {
    if (to < from) throw Error("its events are out of order, or a weight is negative");
    if (to == from) return;
    Cost cost = to;
    add_cost(cost, multiply_cost(from, -1));
    add_cost(collector_.costs_of(stack, labels_, is_time_ && !is_ours_ ? from : Sample::kNoTime)[column_], cost);
  }

  /// Fractions are rounded in their running sum, which keeps the total.
  void read_samples(Json profile) {
    const Json samples = profile["samples"];
    const Json weights = profile["weights"];
    if (samples.size() != weights.size())
      throw Error(fmt::format("it has {} samples but {} weights", samples.size(), weights.size()));
    double sum = 0;
    std::vector<FrameId> path;
    for (const std::size_t row : samples.rows()) {
      const Json stack = samples[row];
      require_sane_depth(stack.size());
      path.clear();
      for (const std::size_t level : stack.rows()) path.push_back(frame_for(stack[level]));
      const Cost from = position_of(sum);
      sum += weights[row].number();
      add(collector_.stacks.push_path(path), from, position_of(sum));
    }
  }

  void read_events(Json profile) {
    const Json events = profile["events"];
    StackId stack = StackId::none;
    Cost last = 0;
    for (const std::size_t row : events.rows()) {
      const Json event = events[row];
      const Json at = event["at"];
      // A double would lose the last digits of a large count.
      const Cost now = factor_ == 1 ? at.integer() : position_of(at.number());
      if (stack != StackId::none) add(stack, last, now);
      last = now;
      const FrameId frame = frame_for(event["frame"]);
      if (event["type"].text() == "O") {
        stack = collector_.stacks.push(stack, frame);
      } else if (stack != StackId::none && collector_.stacks.table()[stack].frame == frame) {
        stack = collector_.stacks.table()[stack].parent;
      } else {
        throw Error(fmt::format("its event {} closes a frame that is not the innermost open one", row));
      }
    }
    if (stack != StackId::none) throw Error("it leaves frames open at its end");
  }

  Json root_;
  bool is_ours_ = root_["exporter"].text() == "profkit";
  StackCollector collector_;
  std::vector<std::optional<FrameId>> frames_;
  // Of the profile that is being read.
  std::size_t column_ = 0;
  double factor_ = 1;
  bool is_time_ = false;
  LabelSetId labels_{};
};

}  // namespace

bool sniff(std::string_view head) {
  // The schema's address can come last, after megabytes of samples.
  return is_json_with(head, {"https://www.speedscope.app/file-format-schema.json"}) ||
         (is_json_with(head, {"startValue"}) && is_json_with(head, {"sampled", "evented"}));
}

Profile read(Input& input, const ReadOptions& options) {
  const JsonDocument document(input);
  return Reader(document.root(), options.detail).read();
}

}  // namespace profkit::speedscope
