#pragma once

#include "libanalysis/model/graph.h"

namespace profkit {

/// Numbers the nodes of a large graph depth first from its roots, and sorts its rows by node. Sweeps along the calls
/// then read memory in order, which on a graph with contexts is several times as fast. A second time changes nothing.
void put_in_call_order(Graph& graph);

}  // namespace profkit
