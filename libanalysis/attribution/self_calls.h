#pragma once

#include "libanalysis/model/graph.h"

namespace profkit {

/// Removes the arcs by which these functions call themselves. No function's self or inclusive cost changes.
void remove_self_calls(Graph& graph, const FunctionSet& functions);

}  // namespace profkit
