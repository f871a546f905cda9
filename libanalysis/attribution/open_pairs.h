#pragma once

#include "libanalysis/attribution/hidden_region.h"

namespace profkit {

/// Sets `may_be_more` on the exact arcs between visible functions that a guess may have passed over: those whose caller
/// also reaches the callee through one of the hidden nodes that `loses_arcs`. The hidden arcs must still be there.
void doubt_pairs_behind_guesses(Graph& graph, std::size_t function_count, const NodeSet& hidden,
                                const HiddenRegion& region, const NodeSet& loses_arcs);

}  // namespace profkit
