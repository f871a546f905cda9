#pragma once

#include <string>

namespace profkit {

struct MarkTally {
  long exact = 0, marked = 0;  ///< Figures that were compared with the truth, and figures that were not.
};

/// Records a random run as a call graph, puts it through up to four passes with files between them, and compares every
/// report with what the run's stacks give. Returns the faults, or nothing.
std::string check_random_chain(unsigned seed, MarkTally& tally);

}  // namespace profkit
