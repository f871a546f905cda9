#pragma once

#include "libanalysis/model/profile.h"

namespace profkit {

/// The call graph of `stacks`, exact in every cost. A function that is already on the stack gets a node of level 2,
/// as in valgrind, which keeps inclusive costs recoverable. Call counts are unknown; times and labels are lost.
Graph project(const Stacks& stacks, const Symbols& symbols);

}  // namespace profkit
