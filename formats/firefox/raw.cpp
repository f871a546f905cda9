#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include "formats/firefox/tables.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

// Profiles as Gecko itself writes them, in which one text says all that is known of a frame.
namespace profkit::firefox {
namespace {

struct Library {
  std::uint64_t start = 0, end = 0, offset = 0;
  std::string path;
  MappingId mapping{};
};

/// Old versions hold parts of themselves as JSON in a text.
class Unwrapped {
 public:
  explicit Unwrapped(Json json) : json_(json) {
    if (!json.is_text()) return;
    Input input = Input::from_bytes("its inner JSON", std::string(json.text()));
    json_ = document_.emplace(input).root();
  }
  Json operator*() const { return json_; }

 private:
  std::optional<JsonDocument> document_;
  Json json_;
};

/// "https://a.org/b.js:12:7", in which the column may be missing and "loader.js -> " may come first.
bool read_script_place(std::string_view place, FrameText& frame) {
  const std::optional<std::uint32_t> last = take_last_number(place, ':');
  if (!last || place.empty() || place.ends_with(':')) return false;
  const std::optional<std::uint32_t> line = take_last_number(place, ':');
  frame.first_line = line.value_or(*last);
  frame.first_column = line ? *last : 0;
  if (const std::size_t arrow = place.rfind(" -> "); arrow != std::string_view::npos) place.remove_prefix(arrow + 4);
  frame.function.file = place;
  frame.function.kind = FunctionKind::interpreted;
  return true;
}

class Locations {
 public:
  Locations(Json libs, StackCollector& collector) : collector_(collector) {
    const Unwrapped list(libs);
    for (const std::size_t row : (*list).rows()) {
      const Json lib = (*list)[row];
      const auto address = [&](std::string_view key) { return static_cast<std::uint64_t>(lib[key].integer_or(0)); };
      libraries_.push_back({address("start"), address("end"), address("offset"), std::string(path_of(lib)),
                            mapping_of(lib, collector.profile.symbols)});
    }
    std::stable_sort(libraries_.begin(), libraries_.end(),
                     [](const Library& a, const Library& b) { return a.start < b.start; });
  }

  FrameId frame(std::string_view location, std::uint32_t line = 0) {
    FrameText frame{.function = {.name = location}, .line = line};
    std::string name;
    if (const std::size_t in = location.rfind(" (in "); in != std::string_view::npos) {
      // "nsThread::Run() (in xul.dll) + 12", "main (in a.out) (main.c:3)"
      std::string_view rest = location.substr(in + 5);
      frame.function = {location.substr(0, in), take_until(rest, ')')};
      if (take_prefix(rest, " (") && rest.ends_with(')')) {
        rest.remove_suffix(1);
        frame.line = take_last_number(rest, ':').value_or(line);
        frame.function.file = rest;
      }
    } else if (const auto address =
                   location.starts_with("0x") ? parse_integer<std::uint64_t>(location.substr(2), 16) : std::nullopt) {
      frame.address = *address;
      if (const Library* library = library_at(*address)) {
        frame.address = *address - library->start + library->offset;
        name = fmt::format("{:#x}", frame.address);
        frame.function = {name, library->path};
        frame.mapping = library->mapping;
      }
    } else if (!read_script(location, frame)) {
      frame.function.kind = FunctionKind::label;
    }
    return collector_.frame(frame);
  }

 private:
  // "render (https://a.org/b.js:12:7)[3]", or only the place
  static bool read_script(std::string_view location, FrameText& frame) {
    if (location.ends_with(']')) location = location.substr(0, location.rfind('['));
    const std::size_t open = location.ends_with(')') ? location.find(" (") : std::string_view::npos;
    const bool is_named = open != std::string_view::npos;
    // A label such as "Element.getAttribute id:3" has blanks, which no URL has.
    if (!is_named && contains(location, " ") && !contains(location, " -> ") && !contains(location, " > ") &&
        !contains(location, "://"))
      return false;
    if (!read_script_place(is_named ? location.substr(open + 2, location.size() - open - 3) : location, frame))
      return false;
    frame.function.name = is_named ? location.substr(0, open) : "";
    return true;
  }

  const Library* library_at(std::uint64_t address) const {
    const auto after = std::partition_point(libraries_.begin(), libraries_.end(),
                                            [&](const Library& lib) { return lib.start <= address; });
    return after != libraries_.begin() && address < after[-1].end ? &after[-1] : nullptr;
  }

  StackCollector& collector_;
  std::vector<Library> libraries_;
};

// NOLINTNEXTLINE(misc-no-recursion): as deep as the JSON, which has a limit
void read_process(Json process, Json first_meta, StackCollector& collector) {
  const Json meta = process["meta"];
  const Version version("raw", meta["version"], 3, 36);
  std::int64_t delay = 0;
  if (meta["startTime"].is_number() && first_meta["startTime"].is_number()) {
    delay = meta["startTime"].integer(kMillisecond);
    add_cost(delay, first_meta["startTime"].integer(-kMillisecond));
  }
  Locations locations(process["libs"], collector);
  for (const std::size_t index : process["threads"].rows()) {
    const Json thread = process["threads"][index];
    if (thread.is_text()) {
      read_process(*Unwrapped(thread), first_meta, collector);
      continue;
    }
    version.require("frameTable", thread["frameTable"], {"location"});
    version.require_stacks_and_samples(thread["stackTable"], thread);
    const Json strings = thread["stringTable"];
    const Table table(thread["frameTable"]);
    const Table::Field location = table["location"], line = table["line"];
    Column<FrameId> frames;
    for (const std::size_t row : IdRange<std::size_t>(table.size("location"))) {
      const std::string_view text =
          strings[location[row].row_in(strings.size(), "string").value_or(strings.size())].text();
      frames.push_back(locations.frame(text, static_cast<std::uint32_t>(line[row].integer_or(0))));
    }
    read_samples(thread, meta, delay, read_stacks(thread["stackTable"], frames, collector), collector);
  }
  for (const std::size_t index : process["processes"].rows())
    read_process(*Unwrapped(process["processes"][index]), first_meta, collector);
}

}  // namespace

void read_raw(Json profile, StackCollector& collector) { read_process(profile, profile["meta"], collector); }

void read_sps(Json profile, StackCollector& collector) {
  if (const std::string_view format = profile["format"].text(); format != "profileJSONWithSymbolicationTable,1")
    throw Error(fmt::format("it is an SPS profile of the format {}, which is not read", excerpt(format)));
  Locations locations({}, collector);
  absl::flat_hash_map<std::int64_t, FrameId> frames;
  for (const auto& [id, location] : profile["symbolicationTable"].members())
    frames[parse_integer<std::int64_t>(id).value_or(-1)] = locations.frame(location.text());
  collector.metric(kSamplesUnit, kSamplesUnit);
  Column<FrameId> path;
  const auto read_thread = [&](Json samples, std::string_view name) {
    const LabelSetId labels = collector.thread({name});
    for (const std::size_t index : samples.rows()) {
      const Json ids = samples[index]["frames"];
      path.clear();
      for (const std::size_t depth : ids.rows()) {
        const auto frame = frames.find(ids[depth].integer());
        if (frame == frames.end())
          throw Error(fmt::format("it refers to symbol {}, which is not there", ids[depth].integer()));
        path.push_back(frame->second);
      }
      const Json time = samples[index]["extraInfo"]["time"];
      ++collector.costs_of(collector.stacks.push_path(path), labels,
                           time.is_null() ? Sample::kNoTime : time.integer(kMillisecond))[0];
    }
  };
  const Json body = profile["profileJSON"];
  if (body.is_array()) return read_thread(body, "");
  const Json threads = body["threads"];
  if (!threads.is_array()) {
    for (const auto& [id, thread] : threads.members()) read_thread(thread["samples"], thread["name"].text());
    return;
  }
  for (const std::size_t index : threads.rows()) read_thread(threads[index]["samples"], threads[index]["name"].text());
}

}  // namespace profkit::firefox
