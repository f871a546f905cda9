#include "libanalysis/model/estimated_share.h"

#include <fmt/format.h>

#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

struct EstimatedRows {
  bool has_any = false;
  Cost self = 0;  ///< The most that can be on a wrong function.
  Cost arc_cost = 0;
  std::int64_t arcs = 0;
};

EstimatedRows estimated_rows(const Profile& profile, const Graph& graph, const Metric& metric) {
  EstimatedRows share;
  for (const std::size_t row : graph.arcs.ids()) {
    if (!graph.arcs[row].estimated) continue;
    ++share.arcs;
    add_cost(share.arc_cost, std::abs(metric.of(graph.arcs.costs(row))));
  }
  share.has_any = share.arcs > 0;
  Column<Cost, FunctionId> self(profile.symbols.functions().size());
  Column<Cost, FunctionId> in_doubt(self.size());
  for (const std::size_t row : graph.self.ids()) {
    const FunctionId function = graph.nodes[graph.self[row].node].function;
    add_cost(self[function], metric.of(graph.self.costs(row)));
    if (graph.self[row].estimated) add_cost(in_doubt[function], metric.of(graph.self.costs(row)));
    share.has_any |= graph.self[row].estimated;
  }
  const Column<FunctionRanges, FunctionId> ranges = ranges_in(profile, metric);
  for (const FunctionId id : ranges.ids())
    in_doubt[id] = std::min(in_doubt[id], std::max<Cost>(self[id] - ranges[id].self.low, 0));
  for (const Cost cost : in_doubt) add_cost(share.self, std::abs(cost));
  return share;
}

constexpr Range kUnknown{0, Range::kUnbounded};

Range scaled_range(Cost low, Cost high, Cost factor) {
  return low < 0 || high < low || factor < 0 ? kUnknown
                                             : Range{multiply_cost(low, factor), multiply_cost(high, factor)};
}

}  // namespace

void keep_ranges(Profile& profile, std::span<const Column<FunctionRanges, FunctionId>> ranges) {
  const Graph& graph = *profile.graph();
  FunctionSet is_marked(profile.symbols.functions().size());
  for (const SelfCost& row : graph.self) is_marked[graph.nodes[row.node].function] |= row.estimated;
  for (const Node& node : graph.nodes) is_marked[node.function] |= node.is_estimated;
  profile.ranges = CostTable<FunctionId>(kNumbersOfRanges * ranges.size());
  for (const FunctionId function : is_marked.ids()) {
    if (!is_marked[function]) continue;
    auto next = profile.ranges.add(function).begin();
    for (const Column<FunctionRanges, FunctionId>& metric : ranges) {
      const auto [self, outermost] =
          row_of(function) < metric.size() ? metric[function] : FunctionRanges{{0, -1}, {0, -1}};
      for (const Cost end : {self.low, self.high, outermost.low, outermost.high}) *next++ = end;
    }
  }
}

Column<FunctionRanges, FunctionId> ranges_in(const Profile& profile, const Metric& metric) {
  const Graph* const graph = profile.graph();
  if (graph == nullptr || profile.ranges.empty() || profile.ranges.width() != kNumbersOfRanges * graph->self.width())
    return {};
  Column<FunctionRanges, FunctionId> all(profile.symbols.functions().size(), {.outermost = kUnknown});
  for (const std::size_t row : graph->self.ids()) {
    const Cost cost = metric.of(graph->self.costs(row));
    all[graph->nodes[graph->self[row].node].function].self += graph->self[row].estimated ? kUnknown : Range{cost, cost};
  }
  for (const std::size_t row : profile.ranges.ids()) {
    FunctionRanges& own = all[profile.ranges[row]] = {};
    for (const auto& [column, factor] : metric.terms) {
      const std::span<const Cost> ends = profile.ranges.costs(row).subspan(kNumbersOfRanges * column);
      own.self += scaled_range(ends[0], ends[1], factor);
      own.outermost += scaled_range(ends[2], ends[3], factor);
    }
  }
  return all;
}

EstimatedShare estimated_share(const Profile& profile, const Metric& metric) {
  const Graph* graph = profile.graph();
  const Provenance& provenance = profile.metadata.provenance;
  if (provenance.has_estimated_self) return {"the call paths and the self costs", true};
  if (provenance.has_estimated_paths) return {"the call paths", true};
  const EstimatedRows rows = graph != nullptr ? estimated_rows(profile, *graph, metric) : EstimatedRows();
  if (!rows.has_any) return {};
  const Cost total = profile.total(metric);
  return {
      fmt::format("up to {} {} of self cost ({} of the total), and {} of {}", readable_amount(rows.self, metric.unit),
                  metric.name, percent(rows.self, total), with_commas(rows.arcs), count_of(graph->arcs.size(), "arc")),
      std::max(rows.self, rows.arc_cost) >= std::abs(total) / kNegligibleParts};
}

}  // namespace profkit
