#pragma once

#include "libanalysis/flow/max_flow.h"
#include "libanalysis/model/costs.h"

namespace profkit {

/// Changes the edges' flows, within their capacities, until each vertex has passed on its `excess` or received what it
/// lacks, as far as that can be done. Short ways are preferred. Returns the new flows.
Column<Cost> balance(std::vector<MaxFlow::Edge> edges, const Column<Cost>& excess);

}  // namespace profkit
