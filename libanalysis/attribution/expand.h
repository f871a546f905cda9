#pragma once

#include "libanalysis/model/profile.h"
#include "libanalysis/support/log.h"

namespace profkit {

/// A call graph as stacks of functions. Every self cost stays exact. Unless the graph decides them, the call paths are
/// estimated as in hiding, by `metric`, and the profile says so. A cycle is gone round once, and paths of little cost
/// are bundled, so that the result stays in proportion to the graph.
Profile expanded(const Profile& profile, const std::string& metric = "", Log& log = Log::silent());

enum class PathDetail {
  fine,
  coarse,  ///< It takes half the time, and does not follow what is below 0.02% of the total.
};

/// The same without a copy of the symbols.
struct Expansion {
  InternTable<Frame, FrameId> frames;  ///< The profile's, and those that the stacks add.
  Stacks stacks;
  bool is_estimated = false;
};
Expansion expand(const Profile& profile, std::size_t guide, PathDetail detail);

}  // namespace profkit
