#include <fmt/format.h>

#include "formats/common/legend.h"
#include "formats/firefox/firefox.h"
#include "formats/firefox/tables.h"
#include "formats/io/json_slabs.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit::firefox {
namespace {

/// Ids are numbers or texts, and samply adds ".1" to one that it has seen before.
std::optional<std::int64_t> id_of(Json id) {
  if (id.is_number()) return id.integer();
  std::string_view text = id.text();
  return parse_integer<std::int64_t>(take_until(text, '.'));
}

struct Weight {
  std::size_t column = 0;
  std::int64_t factor = 1;
};

Weight weight_of(std::string_view type, StackCollector& collector) {
  if (type.empty() || type == kSamplesUnit) return {collector.metric(kSamplesUnit, kSamplesUnit)};
  if (type == "tracing-ms") return {collector.metric("time", "nanoseconds"), kMillisecond};
  if (type == "bytes") return {collector.metric("memory", "bytes")};
  throw Error(fmt::format("its samples are weighed in {}, which is not known", excerpt(type)));
}

std::optional<Weight> cpu_weight_of(std::string_view unit, StackCollector& collector) {
  if (unit.empty()) return std::nullopt;
  if (unit == "ns" || unit == "µs") return Weight{collector.metric("cpu", "nanoseconds"), unit == "ns" ? 1 : 1000};
  return Weight{collector.metric("cycles", kEventsUnit)};
}

}  // namespace

Table::Field Table::operator[](std::string_view name) const {
  Field field;
  if (table_["schema"].is_null()) {
    field.values_ = table_[name];
  } else if (const Json place = table_["schema"][name]; !place.is_null()) {
    field.values_ = table_["data"];
    field.place_ = place.integer();
  }
  return field;
}

Version::Version(std::string_view layout, Json number, std::int64_t oldest, std::int64_t newest)
    : layout_(layout), number_(number.integer_or(0)), oldest_(oldest), newest_(newest) {
  if (number_ < oldest) fail("");
}

void Version::fail(std::string_view reason) const {
  throw Error(fmt::format("it is a {} Firefox profile of version {}{}; versions {} to {} are read", layout_, number_,
                          reason, oldest_, newest_));
}

void Version::require(std::string_view table_name, Json table, std::initializer_list<std::string_view> columns) const {
  const auto exists = [&](std::string_view column) { return Table(table)[column].exists(); };
  if (number_ <= newest_ || std::any_of(columns.begin(), columns.end(), exists)) return;
  fail(fmt::format(", whose {} has no '{}'", table_name, *columns.begin()));
}

void Version::require_stacks_and_samples(Json stack_table, Json thread) const {
  require("stackTable", stack_table, {"frame"});
  require("stackTable", stack_table, {"prefixOffset", "prefix"});
  require("table of samples", thread["samples"], {"stack"});
  require("table of samples", thread["samples"], {"time", "timeDeltas"});
}

std::string_view path_of(Json library) { return library[library["path"].text().empty() ? "name" : "path"].text(); }

MappingId mapping_of(Json library, Symbols& symbols) {
  if (library["breakpadId"].text().empty()) return MappingId::none;
  const auto string = [&](std::string_view key) { return symbols.strings.intern(library[key].text()); };
  return symbols.mappings.intern({.object = symbols.objects.intern(path_of(library)),
                                  .build_id = string("codeId"),
                                  .limit = UINT64_MAX,
                                  .debug_id = string("breakpadId"),
                                  .debug_name = string("debugName"),
                                  .debug_path = string("debugPath")});
}

Column<StackId> read_stacks(Json json, const Column<FrameId>& frames, StackCollector& collector) {
  const Table table(json);
  const Table::Field frame = table["frame"], prefix = table["prefix"], offset = table["prefixOffset"];
  Column<StackId> stacks;
  for (const std::size_t row : IdRange<std::size_t>(table.size("frame"))) {
    std::optional<std::size_t> caller = prefix[row].row_in(row, "stack");
    if (const std::size_t back = offset[row].row_in(row + 1, "a stack at the distance").value_or(0); back > 0)
      caller = row - back;
    const std::optional<std::size_t> own = frame[row].row_in(frames.size(), "frame");
    if (!own) throw Error(fmt::format("stack {} has no frame", row));
    stacks.push_back(collector.stacks.push(caller ? stacks[*caller] : StackId::none, frames[*own]));
  }
  return stacks;
}

void read_samples(Json thread, Json meta, std::int64_t delay, const Column<StackId>& stacks,
                  StackCollector& collector) {
  const Table table(thread["samples"]);
  if (table.size("stack") == 0) return;
  const Table::Field stack = table["stack"], time = table["time"], delta = table["timeDeltas"];
  const Table::Field weight = table["weight"], cpu = table["threadCPUDelta"];
  const Weight own = weight_of(thread["samples"]["weightType"].text(), collector);
  const std::optional<Weight> cpu_weight =
      cpu_weight_of(cpu.exists() ? meta["sampleUnits"]["threadCPUDelta"].text() : "", collector);
  const LabelSetId labels = collector.thread({thread["name"].text(), id_of(thread["pid"]), id_of(thread["tid"])});
  // A loop of its own lets these cache misses overlap.
  Column<StackId> sampled;
  for (const std::size_t row : IdRange<std::size_t>(table.size("stack"))) {
    const std::optional<std::size_t> index = stack[row].row_in(stacks.size(), "stack");
    sampled.push_back(index ? stacks[*index] : StackId::none);
  }
  std::int64_t now = 0;
  for (const std::size_t row : sampled.ids()) {
    if (!time[row].is_null()) now = time[row].integer(kMillisecond);
    if (!delta[row].is_null()) add_cost(now, delta[row].integer(kMillisecond));
    std::int64_t since_start = now;
    add_cost(since_start, delay);
    const std::span<Cost> costs = collector.costs_of(sampled[row], labels, since_start);
    add_cost(costs[own.column], weight[row].is_null() ? own.factor : weight[row].integer(own.factor));
    // A delta counts from the sample before, so the first one means nothing.
    if (cpu_weight && row > 0 && !cpu[row].is_null())
      add_cost(costs[cpu_weight->column], cpu[row].integer(cpu_weight->factor));
  }
}

bool sniff(std::string_view head) {
  return Slabs::begin(head) || is_json_with(head, {"preprocessedProfileVersion", "stackTable", "frameTable",
                                                   "breakpadId", "stackwalk", "profileJSON"});
}

void warn_of_missing_symbols(Profile& profile, const Input& input) {
  const Symbols& symbols = profile.symbols;
  const auto names_library = [](const Mapping& mapping) { return mapping.debug_id != StringId::none; };
  if (std::none_of(symbols.mappings.begin(), symbols.mappings.end(), names_library)) return;
  const FunctionSet used = profile.used_functions();
  std::size_t named = 0, nameless = 0;
  for (const FunctionId id : used.ids()) {
    if (used[id]) ++(symbols.details(id).nameless ? nameless : named);
  }
  if (nameless <= named) return;
  input.warn(0,
             "it has no symbols for most code; give --symfs, or record with `samply record --presymbolicate` "
             "(up to 0.13 --unstable-presymbolicate)");
}

Profile read(Input& input, const ReadOptions& options) {
  StackCollector collector(options.detail);
  std::optional<Legend> legend;
  {
    const JsonDocument document(
        input, {"markers", "counters", "profilerOverhead", "profilingLog", "subcategory", "innerWindowID",
                "nativeSymbol", "eventDelay", "originalLocation", "content", "responsiveness"});
    const Json root = document.root()["profile"].is_null() ? document.root() : document.root()["profile"];
    const Json meta = root["meta"];
    if (!root["profileJSON"].is_null()) {
      read_sps(root, collector);
    } else if (!meta["preprocessedProfileVersion"].is_null() || !root["threads"][0]["stringArray"].is_null()) {
      read_processed(root, input, collector);
    } else {
      read_raw(root, collector);
    }
    Metadata& metadata = collector.profile.metadata;
    metadata.command = meta["product"].text();
    if (meta["startTime"].is_number()) metadata.start_time = meta["startTime"].integer(kMillisecond);
    legend = Legend::parse(meta["profkit"].text());
    // Importers make up an interval.
    const Metrics& metrics = collector.profile.metrics;
    if (meta["interval"].is_number() && meta["importedFrom"].is_null() && metrics.column_of(kSamplesUnit) &&
        !metrics.column_of("time"))
      metadata.period = {meta["interval"].integer(kMillisecond), "time", "nanoseconds"};
    if (metadata.command.ends_with(kEstimatedTitle)) {
      metadata.command.resize(metadata.command.size() - kEstimatedTitle.size());
      metadata.provenance.has_estimated_paths = true;
      metadata.provenance.has_estimated_self = !legend;  // which would say more
    }
  }
  Profile profile = std::move(collector).finish();
  if (legend) legend->apply_to(profile);
  return profile;
}

}  // namespace profkit::firefox
