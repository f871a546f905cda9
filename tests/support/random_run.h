#pragma once

#include "libanalysis/model/profile.h"

namespace profkit {

/// One run of a random program, with recursion and cycles, as a recorder of each kind would see it. Its functions are
/// "f0", "f1" and so on. Each is in the object "libN.so" with N its number modulo 3, and in "sN.c" modulo 4.
struct RandomRun {
  /// With several roots, it also has threads that begin in other functions than f0.
  RandomRun(unsigned seed, unsigned function_count = 8, std::size_t metric_count = 1, bool has_several_roots = false);

  Profile stacks;
  Profile graph;     ///< With call counts and recursion levels.
  Profile contexts;  ///< The same, with a node for every calling context.
};

}  // namespace profkit
