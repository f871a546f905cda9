#pragma once

#include "libanalysis/model/graph.h"

namespace profkit::callgrind {

/// Gives each node without self costs what its callers' arcs bring and its own do not pass on, as an estimate.
/// Filtered Python profiles and Ruby's C functions have such nodes. Returns how many there were.
std::size_t infer_missing_costs(Graph& graph);

}  // namespace profkit::callgrind
