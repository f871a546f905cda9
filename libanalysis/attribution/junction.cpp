#include "libanalysis/attribution/junction.h"

#include <cmath>

namespace profkit {

Calls CallEvidence::flow(std::span<const Cost> costs, std::int64_t calls, std::optional<NodeId> end,
                         std::optional<std::uint32_t> arc) const {
  const bool has_calls = arc ? is_counted(*arc) : graph_.counts_known;
  return {.cost = std::abs(static_cast<double>(costs[guide_])),
          .calls = has_calls ? std::max(static_cast<double>(calls), 1.0) : 0,
          .end = end,
          .arc = arc,
          .all_costs = costs};
}

Calls CallEvidence::whole_arc(std::uint32_t arc) const {
  return flow(graph_.arcs.costs(arc), graph_.arcs[arc].calls, graph_.arcs[arc].caller, arc);
}

}  // namespace profkit
