#pragma once

#include <future>
#include "libanalysis/attribution/pending_graph.h"
#include "libanalysis/model/estimated_share.h"
#include "libanalysis/model/groups.h"

namespace profkit {

/// The lowest and highest self cost that each group can have once the hidden nodes are gone, in any run that gives
/// this graph. `symbols` are those that the passes left. Throws on negative costs.
Column<Range, Groups::Id> self_bounds(const PendingGraph& pending, const Symbols& symbols, const Metric& metric,
                                      GroupBy by);

/// Starts to work out what keep_ranges() takes, on another thread. They take linear time, and are wider than they need
/// be. One past the functions is the cost without a visible caller, if that has no function yet. A metric with negative
/// costs has none.
std::future<std::vector<Column<FunctionRanges, FunctionId>>> start_quick_ranges(const Profile& profile, NodeSet hidden,
                                                                                Network network,
                                                                                std::vector<EdgeCosts> costs);

}  // namespace profkit
