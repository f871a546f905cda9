#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <map>

#include "formats/firefox/firefox.h"
#include "formats/io/json.h"
#include "formats/legend.h"
#include "formats/views.h"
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

/// Other formats count addresses in other ways.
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

void write_libraries(const Symbols& symbols, Output& out) {
  Column<Mapping, ObjectId> libraries;
  for (const ObjectId object : symbols.objects.ids()) libraries.push_back({object});
  for (const Mapping& mapping : symbols.mappings) {
    if (mapping.debug_id != StringId::none) libraries[mapping.object] = mapping;
  }
  write_json_array(out, std::span(libraries.begin() + 1, libraries.end()), [&](const Mapping& library) {
    const std::string_view path = symbols.objects[library.object];
    const auto text_or = [&](StringId id, std::string_view otherwise) {
      return json_text(id == StringId::none ? otherwise : symbols.strings[id]);
    };
    return fmt::format(
        R"({{"name":{},"path":{},"debugName":{},"debugPath":{},"breakpadId":{},"codeId":{},"arch":null}})",
        json_text(base_name(path)), json_text(path), text_or(library.debug_name, base_name(path)),
        text_or(library.debug_path, path), text_or(library.debug_id, ""),
        library.build_id == StringId::none ? "null" : text_or(library.build_id, ""));
  });
}

/// In milliseconds. The viewer multiplies counts of samples by it.
double interval_of(const Profile& profile, const Metric& metric) {
  const std::optional<Rate> rate = rate_of(profile, metric);
  if (!rate || !is_time(rate->cost.unit) || rate->per_count <= 0) return 1;
  return rate->per_count * static_cast<double>(find_unit(rate->cost.unit)->size) / 1e6;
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
  ThreadWriter(const Profile& profile, const Thread& thread, Output& out)
      : symbols_(profile.symbols), stacks_(*profile.stacks()), thread_(thread), out_(out) {
    std::vector<StackId> missing;
    for (const std::size_t row : thread.samples) {
      for (StackId stack = stacks_.samples[row].stack; stack != StackId::none && !used_stacks_.numbers.contains(stack);
           stack = stacks_.table[stack].parent) {
        missing.push_back(stack);
      }
      for (; !missing.empty(); missing.pop_back()) {
        used_stacks_(missing.back());
        frames_(stacks_.table[missing.back()].frame);
      }
    }
    for (const FrameId frame : frames_.ids) functions_(symbols_.frames[frame].function);
    for (const FunctionId function : functions_.ids) {
      if (object_of(function) != ObjectId::none) objects_(object_of(function));
    }
  }

  void write(std::int64_t first_time) {
    out_
        << fmt::format(R"({{"name":{},"isMainThread":{},"processType":"default","pid":"{}","tid":"{}{}",)",
                       json_text(thread_.name), thread_.process == thread_.id, thread_.process, thread_.id,
                       thread_.namesakes > 0 ? fmt::format(".{}", thread_.namesakes) : "")
        << R"("processStartupTime":0,"processShutdownTime":null,"registerTime":0,"unregisterTime":null,"pausedRanges":[],)"
        << R"("markers":{"length":0,"category":[],"data":[],"endTime":[],"name":[],"phase":[],"startTime":[]},)"
        << R"("nativeSymbols":{"length":0,"address":[],"functionSize":[],"libIndex":[],"name":[]})";
    write_symbols();
    write_stacks();
    write_samples(first_time);
    write_json_array(out_ << R"(},"stringArray":)", strings_.ids, json_text) << '}';
  }

 private:
  ObjectId object_of(FunctionId function) const { return symbols_.functions()[function].object; }
  std::size_t category_of(FrameId frame) const {
    return row_of(symbols_.details(symbols_.frames[frame].function).kind);
  }
  static std::string or_null(bool is_known, std::size_t number) { return is_known ? std::to_string(number) : "null"; }

  /// Ends the table before, if any.
  void table(std::string_view name, std::size_t length) {
    out_ << (std::exchange(is_in_table_, true) ? "}" : "") << ",\"" << name << R"(":{"length":)" << length;
    length_ = length;
  }
  template <typename Items, typename ValueOf>
  void column(std::string_view name, const Items& items, ValueOf value_of) {
    write_json_array(out_ << ",\"" << name << "\":", items, value_of);
  }
  void constants(std::initializer_list<std::string_view> names, std::string_view value) {
    for (const std::string_view name : names)
      column(name, IdRange<std::size_t>(length_), [&](std::size_t) { return value; });
  }

  void write_symbols() {
    table("resourceTable", objects_.ids.size());
    column("lib", objects_.ids, [](ObjectId object) { return row_of(object) - 1; });
    column("name", objects_.ids, [&](ObjectId object) { return strings_(base_name(symbols_.objects[object])); });
    constants({"host"}, "null");
    constants({"type"}, "1");
    table("funcTable", functions_.ids.size());
    column("name", functions_.ids, [&](FunctionId f) { return strings_(symbols_.name(f)); });
    column("isJS", functions_.ids,
           [&](FunctionId f) { return symbols_.details(f).kind == FunctionKind::interpreted ? "true" : "false"; });
    column("resource", functions_.ids, [&](FunctionId f) {
      return object_of(f) == ObjectId::none ? -1 : static_cast<std::int64_t>(objects_(object_of(f)));
    });
    column("fileName", functions_.ids,
           [&](FunctionId f) { return or_null(!symbols_.file(f).empty(), strings_(symbols_.file(f))); });
    column("lineNumber", functions_.ids,
           [&](FunctionId f) { return or_null(symbols_.details(f).first_line > 0, symbols_.details(f).first_line); });
    constants({"relevantForJS"}, "false");
    constants({"columnNumber"}, "null");
  }

  void write_stacks() {
    table("frameTable", frames_.ids.size());
    column("func", frames_.ids, [&](FrameId frame) { return functions_(symbols_.frames[frame].function); });
    column("inlineDepth", frames_.ids, [&](FrameId frame) { return symbols_.frames[frame].inlined ? 1 : 0; });
    column("category", frames_.ids, [&](FrameId frame) { return category_of(frame); });
    column("address", frames_.ids, [&](FrameId id) {
      const Frame& frame = symbols_.frames[id];
      return has_library_address(symbols_, frame) ? static_cast<std::int64_t>(frame.position.address) : -1;
    });
    constants({"subcategory"}, "0");
    constants({"nativeSymbol", "innerWindowID", "implementation", "line", "column"}, "null");
    table("stackTable", used_stacks_.ids.size());
    column("prefix", used_stacks_.ids, [&](StackId stack) {
      const StackId parent = stacks_.table[stack].parent;
      return or_null(parent != StackId::none, parent != StackId::none ? used_stacks_(parent) : 0);
    });
    column("frame", used_stacks_.ids, [&](StackId stack) { return frames_(stacks_.table[stack].frame); });
    column("category", used_stacks_.ids, [&](StackId stack) { return category_of(stacks_.table[stack].frame); });
    constants({"subcategory"}, "0");
  }

  void write_samples(std::int64_t first_time) {
    const Metric metric = in_smallest_unit(*thread_.metric);
    const Unit* unit = find_unit(metric.unit);
    const Dimension dimension = unit != nullptr ? unit->dimension : Dimension::count;
    table("samples", thread_.samples.size());
    column("stack", thread_.samples, [&](std::size_t row) { return used_stacks_(stacks_.samples[row].stack); });
    std::size_t count = 0;
    column("time", thread_.samples, [&](std::size_t row) {
      const std::int64_t time = stacks_.samples[row].time;
      return time == Sample::kNoTime ? std::to_string(count++)
                                     : fmt::format("{}", static_cast<double>(time - first_time) / 1e6);
    });
    column("weight", thread_.samples, [&](std::size_t row) {
      const Cost cost = metric.of(stacks_.samples.costs(row));
      return dimension == Dimension::time ? fmt::format("{}", static_cast<double>(cost) / 1e6) : std::to_string(cost);
    });
    constexpr std::string_view kWeightTypes[] = {"tracing-ms", "bytes", "samples"};
    out_ << R"(,"weightType":")" << kWeightTypes[row_of(dimension)] << '"';
  }

  const Symbols& symbols_;
  const Stacks& stacks_;
  const Thread& thread_;
  Output& out_;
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

}  // namespace

void write(const Profile& profile, Output& out, const WriteOptions& options) {
  const std::string title = title_of(profile, options) +
                            std::string(profile.metadata.has_comment(kEstimatedPathsComment) ? kEstimatedTitle : "");
  const std::vector<Metric> metrics = shown_metrics(profile, options);
  out << R"({"meta":{"version":24,"preprocessedProfileVersion":49,"startTime":0,"processType":0,"importedFrom":"profkit",)"
      << fmt::format(R"("product":{},"interval":{},"symbolicated":{},)", json_text(title),
                     interval_of(profile, metrics.back()), !needs_symbols(profile.symbols));
  if (metrics.size() == 1)
    out << R"("profkit":)" << json_text(Legend::of(profile, in_smallest_unit(metrics.front())).text()) << ',';
  out << R"("markerSchema":[],"categories":[)"
      << R"({"name":"Native","color":"blue","subcategories":["Other"]},{"name":"Kernel","color":"orange","subcategories":["Other"]},)"
      << R"({"name":"Interpreted","color":"yellow","subcategories":["Other"]},{"name":"Other","color":"grey","subcategories":["Other"]}]},"libs":)";
  write_libraries(profile.symbols, out);
  out << R"(,"pages":[],"counters":[],"threads":[)";
  const std::vector<Thread> threads = threads_of(profile, metrics, title);
  const std::int64_t first_time = profile.first_time();
  for (const Thread& thread : threads)
    ThreadWriter(profile, thread, out << (&thread == threads.data() ? "" : ",")).write(first_time);
  out << "]}\n";
}

}  // namespace profkit::firefox
