#pragma once

#include "libanalysis/model/graph.h"

namespace profkit {

/// Gives the rows of hidden inlined nodes to the nodes that they were inlined into, on the line of the call and with
/// their own addresses. That takes no guess, and leaves the estimator the calls as they were recorded. A node that has
/// marks or several callers stays as it is.
void merge_hidden_inlined(Graph& graph, const NodeSet& hidden);

}  // namespace profkit
