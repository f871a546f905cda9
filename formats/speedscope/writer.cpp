#include <fmt/core.h>

#include "formats/io/json.h"
#include "formats/views.h"
#include "libanalysis/passes/names.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

/// As events that open and close frames, which takes one pair for each node of the tree instead of a list for each
/// stack.
void write_profile(const Profile& profile, const Metric& metric, Output& out) {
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
  const bool is_estimated = profile.metadata.has_comment(kEstimatedPathsComment);
  out << R"({"type":"evented","name":)" << json_text(metric.name + (is_estimated ? " (estimated call paths)" : ""))
      << R"(,"unit":")" << kUnitNames[row_of(dimension)] << R"(","startValue":0,"events":[)";
  Cost now = 0;
  bool is_first = true;
  const auto event = [&](char type, StackId stack) {
    if (!has_cost[stack]) return;
    out << (std::exchange(is_first, false) ? "" : ",") << R"({"type":")" << type << R"(","frame":)"
        << row_of(profile.symbols.frames[table[stack].frame].function) << R"(,"at":)" << now << '}';
  };
  walk_stacks(
      table,
      [&](StackId stack) {
        event('O', stack);
        add_cost(now, self[stack]);
      },
      [&](StackId stack) { event('C', stack); });
  out << R"(],"endValue":)" << now << '}';
}

}  // namespace

void write_speedscope(const Profile& profile, Output& out, const WriteOptions& options) {
  const Symbols& symbols = profile.symbols;
  out << R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"profkit","name":)"
      << json_text(title_of(profile, options)) << R"(,"shared":{"frames":)";
  write_json_array(out, symbols.functions().ids(), [&](FunctionId id) {
    const FunctionView function = symbols.view(id);
    return fmt::format(R"({{"name":{},"file":{}}})", json_text(readable_name(function)),
                       json_text(function.file.empty() ? function.object : function.file));
  });
  out << R"(},"profiles":[)";
  const std::vector<Metric> metrics = shown_metrics(profile, options);
  for (const Metric& metric : metrics) write_profile(profile, metric, out << (&metric == metrics.data() ? "" : ","));
  out << "]}\n";
}

}  // namespace profkit
