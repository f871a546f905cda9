#pragma once

#include "libanalysis/attribution/pending_graph.h"
#include "libanalysis/model/groups.h"
#include "libanalysis/model/metrics.h"

namespace profkit {

/// The lowest and highest self cost that each group can have once the hidden nodes are gone, in any run that gives
/// this graph. `outside` is the group that takes the cost without a visible caller. Throws on negative costs.
Column<Range, Groups::Id> self_bounds(const PendingGraph& pending, const Metric& metric, const Groups& groups,
                                      Groups::Id outside);

}  // namespace profkit
