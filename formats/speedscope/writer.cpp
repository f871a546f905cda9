#include <fmt/format.h>

#include "formats/common/legend.h"
#include "formats/io/json_writer.h"
#include "formats/speedscope/speedscope.h"
#include "libanalysis/names/names.h"
#include "libanalysis/support/units.h"

namespace profkit::speedscope {
namespace {

/// As events that open and close frames, which takes one pair for each node of the tree instead of a list for each
/// stack.
void write_profile(const Profile& profile, const Metric& metric, JsonWriter& json) {
  const StackTable& table = profile.stacks()->table;
  const CostTable<Sample>& samples = profile.stacks()->samples;
  const Unit* unit = find_unit(metric.unit);
  const Dimension dimension = unit != nullptr ? unit->dimension : Dimension::count;
  Column<Cost, StackId> self(table.size());
  Column<bool, StackId> has_cost(table.size());
  for (const std::size_t row : samples.ids())
    add_cost(self[samples[row].stack], multiply_cost(metric.of(samples.costs(row)), unit != nullptr ? unit->size : 1));
  for (std::size_t row = table.size(); row-- > 1;) {
    const auto stack = static_cast<StackId>(row);
    if (self[stack] < 0) throw Error(fmt::format("speedscope cannot show the negative costs of '{}'", metric.name));
    has_cost[table[stack].parent] |= has_cost[stack] |= self[stack] > 0;
  }
  constexpr std::string_view kUnitNames[] = {"nanoseconds", "bytes", "none"};
  const bool is_estimated = profile.metadata.provenance.has_estimated_paths;
  json.begin_object().field("type", "evented");
  json.field("name", metric.name + (is_estimated ? " (estimated call paths)" : ""));
  json.field("unit", kUnitNames[row_of(dimension)]).field("startValue", 0);
  json.field("profkit", Legend::of(profile, metric).text());
  json.key("events").begin_array();
  Cost now = 0;
  const auto event = [&](std::string_view type, StackId stack) {
    if (!has_cost[stack]) return;
    const FunctionId function = profile.symbols.frames[table[stack].frame].function;
    json.begin_object().field("type", type).field("frame", row_of(function)).field("at", now).end_object();
  };
  const auto open = [&](StackId stack) {
    event("O", stack);
    add_cost(now, self[stack]);
  };
  walk_stacks(table, open, [&](StackId stack) { event("C", stack); });
  json.end_array().field("endValue", now).end_object();
}

}  // namespace

void write(const Subject& subject, Output& out, const WriteOptions& options) {
  const Profile& profile = subject.profile;
  const Symbols& symbols = profile.symbols;
  JsonWriter json(out);
  json.begin_object().field("$schema", "https://www.speedscope.app/file-format-schema.json");
  json.field("exporter", "profkit").field("name", title_of(profile, options));
  json.key("shared").begin_object().key("frames").begin_array();
  for (const FunctionId id : symbols.functions().ids()) {
    const FunctionView function = symbols.view(id);
    json.begin_object().field("name", readable_name(function));
    json.field("file", function.file.empty() ? function.object : function.file);
    // speedscope passes over these.
    if (!function.object.empty()) json.field("object", function.object);
    if (function.kind != FunctionKind::native) json.field("kind", kKindNames[row_of(function.kind)]);
    json.end_object();
  }
  json.end_array().end_object();
  json.key("profiles").begin_array();
  for (const Metric& metric : subject.metrics) write_profile(profile, metric, json);
  json.end_array().end_object();
  out << '\n';
}

}  // namespace profkit::speedscope
