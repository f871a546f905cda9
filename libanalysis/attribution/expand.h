#pragma once

#include "libanalysis/model/profile.h"
#include "libanalysis/support/log.h"

namespace profkit {

/// A call graph as stacks of functions. Every self cost stays exact. Unless the graph decides them, the call paths are
/// estimated as in hiding, by `metric`, and the profile says so. A cycle is gone round once, and paths of little cost
/// join a larger one, so that the result stays in proportion to the graph.
Profile expanded(const Profile& profile, const std::string& metric = "", Log& log = Log::silent());

}  // namespace profkit
