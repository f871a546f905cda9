#pragma once

#include "libanalysis/diff/build.h"

namespace profkit {

/// A function that took over part of another's work and is called in the same way.
struct Piece {
  bool is_new = false;
  Pairing::Index unit = 0;
  Pairing::Index whole = 0;  ///< On the same side. It has a partner, which did the work of both.
};

/// Pairs the functions that were renamed, moved or given another signature, where there is little doubt. Returns the
/// pieces of those that were split or joined.
std::vector<Piece> pair_refactored(Builds& builds);

}  // namespace profkit
