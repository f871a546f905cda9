#pragma once

#include "libanalysis/diff/matching.h"

namespace profkit {

/// A function that one side calls where the other has its code in the caller: it was inlined, or outlined.
struct Part {
  bool is_new = false;  ///< The side that has the call.
  SideGraph::Index host = 0;
  SideGraph::Index function = 0;
  double share = 1;  ///< Of the function's cost: what the host causes.
  /// The share is exact for the inclusive cost. If there are other callers, it may be another for the self cost.
  bool is_estimated = false;
};

/// Finds the parts among matched functions, and in the graphs moves their calls to their hosts.
std::vector<Part> join_parts(Matching& matching);

}  // namespace profkit
