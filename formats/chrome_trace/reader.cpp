#include <fmt/format.h>

#include <map>

#include "formats/chrome_trace/chrome_trace.h"
#include "formats/chrome_trace/durations.h"
#include "formats/chrome_trace/samples.h"
#include "formats/common/v8_profile.h"
#include "libanalysis/support/text.h"

namespace profkit::chrome_trace {
namespace {

class Reader {
 public:
  Reader(Input& input, Json root, Detail detail) : input_(input), root_(root), collector_(detail) {}

  Profile read() && {
    const Json events = root_.is_array() ? root_ : root_["traceEvents"];
    for (const std::size_t row : events.rows()) sort_in(events[row]);
    std::ranges::stable_sort(profile_events_, {}, [](Json event) { return time_of(event["ts"]); });
    for (const Json event : profile_events_) read_profile_event(event);
    const auto has_samples = [](const auto& entry) { return !entry.second.samples.empty(); };
    if (std::ranges::any_of(profiles_, has_samples)) {
      read_profiles();
    } else if (!root_.is_array() && root_["samples"].size() > 0 && !root_["stackFrames"].is_null()) {
      add_samples(
          root_,
          [&](Json sample) {
            return labels_of({id_text(sample["pid"]), id_text(sample["tid"])});
          },
          collector_);
    } else {
      read_durations();
    }
    return std::move(collector_).finish();
  }

 private:
  struct Thread {
    std::string_view name{};
    std::vector<Json> events{};  // those that last
  };
  using Key = std::pair<std::string, std::string>;  // a process, and a thread or a profile in it

  /// Events of one thread mostly follow each other.
  Thread& thread_of(Json event) {
    const std::pair ids(event["pid"], event["tid"]);
    if (last_thread_ == nullptr || ids != last_ids_)
      last_thread_ = &threads_[{id_text(ids.first), id_text(ids.second)}];
    last_ids_ = ids;
    return *last_thread_;
  }

  LabelSetId labels_of(const Key& key) {
    const std::string_view name = threads_[key].name.empty() ? process_names_[key.first] : threads_[key].name;
    return collector_.thread({name, parse_integer<std::int64_t>(key.first), parse_integer<std::int64_t>(key.second)});
  }

  void sort_in(Json event) {
    const std::string_view phase = event["ph"].text();
    const std::string_view name = event["name"].is_text() ? event["name"].text() : "";
    if (phase == "X" || phase == "B" || phase == "E") {
      // clang adds its sums as events on threads of their own.
      if (!name.starts_with("Total ") || event["args"]["avg ms"].is_null()) thread_of(event).events.push_back(event);
    } else if (name == "thread_name" && phase == "M") {
      thread_of(event).name = event["args"]["name"].text();
    } else if (name == "process_name" && phase == "M") {
      process_names_[id_text(event["pid"])] = event["args"]["name"].text();
    } else if (name == "Profile" || name == "ProfileChunk" || name == "CpuProfile") {
      profile_events_.push_back(event);
    }
  }

  /// The chunks come from another thread than the one that they are about.
  void read_profile_event(Json event) {
    const Json data = event["args"]["data"];
    if (data.is_null()) return;
    const std::string_view name = event["name"].text();
    const Key thread{id_text(event["pid"]), id_text(event["tid"])};
    V8Profile& profile = profiles_[{thread.first, event["id"].is_null() ? thread.second : id_text(event["id"])}];
    if (name == "CpuProfile") {
      profile = V8Profile::of_whole(data["cpuProfile"]);
    } else if (name == "Profile") {
      profile.start_time = data["startTime"].integer_or(0);
    } else {
      profile.node_lists.push_back(data["cpuProfile"]["nodes"]);
      if (data["cpuProfile"]["samples"].size() > 0)
        profile.samples.push_back({data["cpuProfile"]["samples"], data["timeDeltas"]});
    }
    if (name != "ProfileChunk") profile.labels = labels_of(thread);
  }

  void read_profiles() {
    V8Frames frames(collector_);
    std::size_t misses = 0;
    for (auto& [key, profile] : profiles_) {
      profile.may_lack_nodes = true;
      if (!profile.samples.empty()) misses += profile.add_to(frames);
    }
    if (misses > 0)
      input_.warn(0, fmt::format("parts of its CPU profile are missing, so callers are unknown in {}",
                                 count_of(misses, "place")));
  }

  Span span_of(Json event, LabelSetId thread) {
    const std::string_view name = event["name"].is_text() ? event["name"].text() : "";
    // The document holds each text once, so its address will do.
    const auto [entry, is_new] = frames_.try_emplace(name.data());
    if (is_new) entry->second = collector_.frame({{name.empty() ? "(unnamed)" : name}});
    const std::int64_t start = time_of(event["ts"]);
    Span span{start, start + time_of(event["dur"]), entry->second, thread};
    if (!collector_.detail().labels || !event["args"].is_object() || !event["args"]["detail"].is_text()) return span;
    Symbols& symbols = collector_.profile.symbols;
    std::vector<Label> labels(symbols.label_sets[thread].begin(), symbols.label_sets[thread].end());
    labels.push_back(symbols.text_label("detail", event["args"]["detail"].text()));
    span.labels = symbols.label_sets.intern(labels);
    return span;
  }

  /// An end belongs to the latest beginning that is still open, whatever their names.
  std::vector<Span> spans_of(const std::vector<Json>& events, LabelSetId thread) {
    std::vector<Span> spans;
    std::vector<std::pair<std::int64_t, Json>> edges;
    std::int64_t last = INT64_MIN;
    for (const Json event : events) {
      const bool is_whole = event["ph"].text() == "X";
      last = std::max(last, is_whole ? spans.emplace_back(span_of(event, thread)).end
                                     : edges.emplace_back(time_of(event["ts"]), event).first);
    }
    // Whole events are written as they end, so of two equal ones the later is the outer.
    std::reverse(spans.begin(), spans.end());
    std::ranges::stable_sort(edges, {}, [](const auto& edge) { return edge.first; });
    std::vector<std::size_t> open;
    for (const auto& [time, event] : edges) {
      if (event["ph"].text() == "B") {
        open.push_back(spans.size());
        spans.emplace_back(span_of(event, thread)).end = last;
      } else if (open.empty()) {
        ++unpaired_;
      } else {
        spans[open.back()].end = time;
        open.pop_back();
      }
    }
    unpaired_ += open.size();
    return spans;
  }

  void read_durations() {
    if (std::ranges::all_of(threads_, [](const auto& entry) { return entry.second.events.empty(); }))
      throw Error("this trace has neither a CPU profile nor events that last");
    collector_.metric("time", "nanoseconds");
    for (const auto& [key, thread] : threads_) add_spans(spans_of(thread.events, labels_of(key)), collector_);
    if (unpaired_ > 0)
      input_.warn(0, fmt::format("{} only began or only ended; one that began lasts until its thread's last event",
                                 count_of(unpaired_, "event")));
  }

  Input& input_;
  Json root_;
  StackCollector collector_;
  std::map<Key, Thread> threads_;
  std::pair<Json, Json> last_ids_;
  Thread* last_thread_ = nullptr;
  std::map<std::string, std::string_view> process_names_;
  std::vector<Json> profile_events_;
  std::map<Key, V8Profile> profiles_;
  absl::flat_hash_map<const void*, FrameId> frames_;
  std::size_t unpaired_ = 0;
};

}  // namespace

bool sniff(std::string_view head) {
  head = trim_space(head);
  return take_prefix(head, "[") ? is_json_with(head, {"ph"}) : is_json_with(head, {"traceEvents"});
}

Profile read(Input& input, const ReadOptions& options) {
  const JsonDocument document(input, {"cat", "scriptId", "snapshot", "stackTrace", "metadata", "lines", "tts", "tdur"},
                              JsonDocument::End::array_may_be_open);
  return Reader(input, document.root(), options.detail).read();
}

}  // namespace profkit::chrome_trace
