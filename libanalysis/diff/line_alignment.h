#pragma once

#include <set>

#include "libanalysis/diff/changed_lines.h"
#include "libanalysis/diff/pairing.h"

namespace profkit {

/// A line of a function on one side.
struct SideLine {
  ChangedLine::Place place{};
  double self = 0, inclusive = 0;
  bool is_estimated = false;
  std::set<SideGraph::Index> callees{};
};

/// Pairs the lines of two forms of a function, which are sorted by file and number. The old source is seldom at hand,
/// so this goes by their costs and callees, and by the fact that lines move in blocks.
Pairing align_lines(const std::vector<SideLine>& before, const std::vector<SideLine>& after);

}  // namespace profkit
