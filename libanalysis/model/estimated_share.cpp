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

}  // namespace

Column<FunctionRanges, FunctionId> ranges_in(const Profile& profile, const Metric& metric) {
  if (profile.ranges.size() != profile.metrics.stored.size()) return {};
  Column<FunctionRanges, FunctionId> sums(profile.symbols.functions().size());
  for (const auto& [column, factor] : metric.terms) {
    if (factor < 0 || profile.ranges[column].size() != sums.size()) return {};
    for (const FunctionId id : sums.ids()) {
      for (const auto figure : {&FunctionRanges::self, &FunctionRanges::outermost}) {
        const Range range = profile.ranges[column][id].*figure;
        sums[id].*figure += {multiply_cost(range.low, factor), multiply_cost(range.high, factor)};
      }
    }
  }
  return sums;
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
