#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <map>

#include "formats/common/legend.h"
#include "formats/firefox/firefox.h"
#include "formats/io/json_writer.h"
#include "libanalysis/model/same_metric.h"
#include "libanalysis/model/sampling.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

// The processed format in version 49. The profiler upgrades old versions, but ignores the weights of raw profiles.
namespace profkit::firefox {
namespace {

struct Thread {
  std::string name;
  std::int64_t process = 0, id = 0;
  const Metric* metric = nullptr;
  std::vector<std::size_t> samples{};
  std::size_t namesakes = 0;  ///< The threads before it that have the same ids.
};

template <typename Value>
std::optional<Value> or_null(bool is_known, Value value) {
  return is_known ? std::optional(value) : std::nullopt;
}

void write_empty_arrays(std::initializer_list<std::string_view> names, JsonWriter& json) {
  for (const std::string_view name : names) json.key(name).begin_array().end_array();
}

/// An address is of use only with the id by which a symbol server finds its library.
bool has_library_address(const Symbols& symbols, const Frame& frame) {
  const Mapping& mapping = symbols.mappings[frame.mapping];
  return mapping.debug_id != StringId::none && mapping.object == symbols.functions()[frame.function].object;
}

/// Whether the viewer should look for names.
bool needs_symbols(const Symbols& symbols) {
  return std::any_of(symbols.frames.begin(), symbols.frames.end(), [&](const Frame& frame) {
    return has_library_address(symbols, frame) && symbols.details(frame.function).nameless;
  });
}

void write_libraries(const Symbols& symbols, JsonWriter& json) {
  Column<Mapping, ObjectId> libraries;
  for (const ObjectId object : symbols.objects.ids()) libraries.push_back({object});
  for (const Mapping& mapping : symbols.mappings) {
    if (mapping.debug_id != StringId::none) libraries[mapping.object] = mapping;
  }
  const auto text_or = [&](StringId id, std::string_view otherwise) {
    return id == StringId::none ? otherwise : symbols.strings[id];
  };
  json.key("libs").begin_array();
  for (const Mapping& library : std::span(libraries.begin() + 1, libraries.end())) {
    const std::string_view path = symbols.objects[library.object];
    json.begin_object().field("name", base_name(path)).field("path", path);
    json.field("debugName", text_or(library.debug_name, base_name(path)));
    json.field("debugPath", text_or(library.debug_path, path));
    json.field("breakpadId", symbols.strings[library.debug_id]);
    json.field("codeId", or_null(library.build_id != StringId::none, symbols.strings[library.build_id]));
    json.field("arch", std::nullopt).end_object();
  }
  json.end_array();
}

/// In milliseconds. The viewer multiplies counts of samples by it.
double interval_of(const Profile& profile, const Metric& metric) {
  const std::optional<Rate> rate = rate_of(profile, metric);
  if (!rate || !is_time(rate->cost.unit) || rate->per_count <= 0) return 1;
  return rate->per_count * static_cast<double>(find_unit(rate->cost.unit)->size) / kMillisecond;
}

/// Numbers the rows that one thread uses.
template <typename Id>
struct Used {
  std::size_t operator()(Id id) {
    const auto [entry, is_new] = numbers.try_emplace(id, ids.size());
    if (is_new) ids.push_back(id);
    return entry->second;
  }

  absl::flat_hash_map<Id, std::size_t> numbers;
  std::vector<Id> ids;
};

class ThreadWriter {
 public:
  ThreadWriter(const Profile& profile, const Thread& thread, JsonWriter& json)
      : symbols_(profile.symbols), stacks_(*profile.stacks()), thread_(thread), json_(json) {
    std::vector<StackId> missing;
    const auto has_number = [&](StackId stack) { return used_stacks_.numbers.contains(stack); };
    const auto give_number = [&](StackId stack) {
      used_stacks_(stack);
      frames_(stacks_.table[stack].frame);
    };
    for (const std::size_t row : thread.samples)
      copy_missing_rows(stacks_.table, stacks_.samples[row].stack, missing, has_number, give_number);
    for (const FrameId frame : frames_.ids) functions_(symbols_.frames[frame].function);
    for (const FunctionId function : functions_.ids) {
      if (object_of(function) != ObjectId::none) objects_(object_of(function));
    }
  }

  void write(std::int64_t first_time) {
    const std::string suffix = thread_.namesakes > 0 ? fmt::format(".{}", thread_.namesakes) : "";
    json_.begin_object().field("name", thread_.name).field("isMainThread", thread_.process == thread_.id);
    json_.field("processType", "default").field("pid", std::to_string(thread_.process));
    json_.field("tid", std::to_string(thread_.id) + suffix);
    json_.field("processStartupTime", 0).field("processShutdownTime", std::nullopt);
    json_.field("registerTime", 0).field("unregisterTime", std::nullopt);
    write_empty_arrays({"pausedRanges"}, json_);
    table("markers", 0);
    write_empty_arrays({"category", "data", "endTime", "name", "phase", "startTime"}, json_);
    table("nativeSymbols", 0);
    write_empty_arrays({"address", "functionSize", "libIndex", "name"}, json_);
    write_symbols();
    write_stacks();
    write_samples(first_time);
    json_.end_object().column("stringArray", strings_.ids).end_object();
  }

 private:
  ObjectId object_of(FunctionId function) const { return symbols_.functions()[function].object; }
  std::size_t category_of(FrameId frame) const {
    return row_of(symbols_.details(symbols_.frames[frame].function).kind);
  }

  /// Ends the table before, if any.
  void table(std::string_view name, std::size_t length) {
    if (std::exchange(is_in_table_, true)) json_.end_object();
    json_.key(name).begin_object().field("length", length);
    length_ = length;
  }
  template <typename Value>
  void constants(std::initializer_list<std::string_view> names, Value value) {
    for (const std::string_view name : names)
      json_.column(name, IdRange<std::size_t>(length_), [&](std::size_t) { return value; });
  }

  void write_symbols() {
    table("resourceTable", objects_.ids.size());
    json_.column("lib", objects_.ids, [](ObjectId object) { return row_of(object) - 1; });
    json_.column("name", objects_.ids, [&](ObjectId object) { return strings_(base_name(symbols_.objects[object])); });
    constants({"host"}, std::nullopt);
    constants({"type"}, 1);
    table("funcTable", functions_.ids.size());
    json_.column("name", functions_.ids, [&](FunctionId f) { return strings_(symbols_.name(f)); });
    json_.column("isJS", functions_.ids,
                 [&](FunctionId f) { return symbols_.details(f).kind == FunctionKind::interpreted; });
    json_.column("resource", functions_.ids, [&](FunctionId f) {
      return object_of(f) == ObjectId::none ? -1 : static_cast<std::int64_t>(objects_(object_of(f)));
    });
    json_.column("fileName", functions_.ids,
                 [&](FunctionId f) { return or_null(!symbols_.file(f).empty(), strings_(symbols_.file(f))); });
    json_.column("lineNumber", functions_.ids, [&](FunctionId f) {
      return or_null(symbols_.details(f).first_line > 0, symbols_.details(f).first_line);
    });
    constants({"relevantForJS"}, false);
    constants({"columnNumber"}, std::nullopt);
  }

  void write_stacks() {
    table("frameTable", frames_.ids.size());
    json_.column("func", frames_.ids, [&](FrameId frame) { return functions_(symbols_.frames[frame].function); });
    json_.column("inlineDepth", frames_.ids, [&](FrameId frame) { return symbols_.frames[frame].inlined ? 1 : 0; });
    json_.column("category", frames_.ids, [&](FrameId frame) { return category_of(frame); });
    json_.column("address", frames_.ids, [&](FrameId id) {
      const Frame& frame = symbols_.frames[id];
      return has_library_address(symbols_, frame) ? static_cast<std::int64_t>(frame.position.address) : -1;
    });
    constants({"subcategory"}, 0);
    constants({"nativeSymbol", "innerWindowID", "implementation", "line", "column"}, std::nullopt);
    table("stackTable", used_stacks_.ids.size());
    json_.column("prefix", used_stacks_.ids, [&](StackId stack) {
      const StackId parent = stacks_.table[stack].parent;
      return or_null(parent != StackId::none, parent != StackId::none ? used_stacks_(parent) : 0);
    });
    json_.column("frame", used_stacks_.ids, [&](StackId stack) { return frames_(stacks_.table[stack].frame); });
    json_.column("category", used_stacks_.ids, [&](StackId stack) { return category_of(stacks_.table[stack].frame); });
    constants({"subcategory"}, 0);
  }

  void write_samples(std::int64_t first_time) {
    const Metric metric = in_smallest_unit(*thread_.metric);
    const Unit* unit = find_unit(metric.unit);
    const Dimension dimension = unit != nullptr ? unit->dimension : Dimension::count;
    table("samples", thread_.samples.size());
    json_.column("stack", thread_.samples, [&](std::size_t row) { return used_stacks_(stacks_.samples[row].stack); });
    std::size_t count = 0;
    json_.column("time", thread_.samples, [&](std::size_t row) {
      const std::int64_t time = stacks_.samples[row].time;
      return time == Sample::kNoTime ? static_cast<double>(count++)
                                     : static_cast<double>(time - first_time) / kMillisecond;
    });
    const auto cost_of = [&](std::size_t row) { return metric.of(stacks_.samples.costs(row)); };
    if (dimension == Dimension::time) {
      json_.column("weight", thread_.samples,
                   [&](std::size_t row) { return static_cast<double>(cost_of(row)) / kMillisecond; });
    } else {
      json_.column("weight", thread_.samples, cost_of);
    }
    constexpr std::string_view kWeightTypes[] = {"tracing-ms", "bytes", "samples"};
    json_.field("weightType", kWeightTypes[row_of(dimension)]);
  }

  const Symbols& symbols_;
  const Stacks& stacks_;
  const Thread& thread_;
  JsonWriter& json_;
  Used<StackId> used_stacks_;
  Used<FrameId> frames_;
  Used<FunctionId> functions_;
  Used<ObjectId> objects_;
  Used<std::string_view> strings_;
  bool is_in_table_ = false;
  std::size_t length_ = 0;
};

/// A difference has a thread for each side. A thread that changes its command becomes two.
std::vector<Thread> threads_of(const Profile& profile, const std::vector<Metric>& metrics, const std::string& title) {
  const Symbols& symbols = profile.symbols;
  const CostTable<Sample>& samples = profile.stacks()->samples;
  std::map<std::tuple<std::int64_t, std::int64_t, std::string>, Thread> threads;
  for (const Metric& metric : metrics) {
    std::vector<Thread*> thread_of(symbols.label_sets.size());
    for (const std::size_t row : samples.ids()) {
      if (metric.of(samples.costs(row)) == 0) continue;
      Thread*& thread = thread_of[row_of(samples[row].labels)];
      if (thread == nullptr) {
        const auto label = [&](std::string_view key) { return symbols.find_label(samples[row].labels, key); };
        Thread own{metric.name, 1, &metric - metrics.data() + 1, &metric};
        if (metrics.size() == 1) {
          own.name = label(kCommandLabel) ? symbols.strings[label(kCommandLabel).value_or(Label{}).text] : title;
          own.id = label(kThreadLabel).value_or(Label{.number = 1}).number;
          own.process = label(kProcessLabel).value_or(Label{.number = own.id}).number;
        }
        thread = &threads.try_emplace({own.process, own.id, own.name}, own).first->second;
      }
      thread->samples.push_back(row);
    }
  }
  std::vector<Thread> result;
  for (auto& [key, thread] : threads) {
    std::stable_sort(thread.samples.begin(), thread.samples.end(),
                     [&](std::size_t a, std::size_t b) { return samples[a].time < samples[b].time; });
    if (!result.empty() && result.back().process == thread.process && result.back().id == thread.id)
      thread.namesakes = result.back().namesakes + 1;
    result.push_back(std::move(thread));
  }
  if (result.empty()) result.push_back({title, 1, 1, &metrics.back()});
  return result;
}

void write_meta(const Subject& subject, const std::string& title, JsonWriter& json) {
  const Profile& profile = subject.profile;
  json.key("meta").begin_object().field("version", 24).field("preprocessedProfileVersion", 49);
  json.field("startTime", 0).field("processType", 0).field("importedFrom", "profkit").field("product", title);
  json.field("interval", interval_of(profile, subject.metric())).field("symbolicated", !needs_symbols(profile.symbols));
  if (!subject.is_diff()) json.field("profkit", Legend::of(profile, in_smallest_unit(subject.metric())).text());
  write_empty_arrays({"markerSchema"}, json);

  // In the order of FunctionKind.
  constexpr std::pair<std::string_view, std::string_view> kCategories[] = {
      {"Native", "blue"}, {"Kernel", "orange"}, {"Interpreted", "yellow"}, {"Other", "grey"}};
  json.key("categories").begin_array();
  for (const auto& [name, colour] : kCategories) {
    json.begin_object().field("name", name).field("color", colour);
    json.key("subcategories").begin_array().value("Other").end_array().end_object();
  }
  json.end_array().end_object();
}

}  // namespace

void write(const Subject& subject, Output& out, const WriteOptions& options) {
  const Profile& profile = subject.profile;
  std::string title = title_of(profile, options);
  if (profile.metadata.provenance.has_estimated_paths) title += kEstimatedTitle;
  JsonWriter json(out);
  write_meta(subject, title, json.begin_object());
  write_libraries(profile.symbols, json);
  write_empty_arrays({"pages", "counters"}, json);
  const std::int64_t first_time = profile.first_time();
  json.key("threads").begin_array();
  for (const Thread& thread : threads_of(profile, subject.metrics, title))
    ThreadWriter(profile, thread, json).write(first_time);
  json.end_array().end_object();
  out << '\n';
}

}  // namespace profkit::firefox
