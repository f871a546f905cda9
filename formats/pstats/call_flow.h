#pragma once

#include "libanalysis/model/graph.h"

namespace profkit::pstats {

/// What cProfile records. Its inclusive times count only outermost calls, and so do not balance in a recursion.
struct Stats {
  struct Entry {
    FunctionId function{};
    std::uint32_t line = 0;
    std::int64_t calls = 0, outermost_calls = 0;
    Cost self = 0, inclusive = 0;
  };
  struct Call {
    std::uint32_t caller = 0, callee = 0;  ///< Entries.
    std::int64_t calls = 0;
    Cost cost = 0;
  };

  std::vector<Entry> entries;
  std::vector<Call> calls;
};

/// A flow network with the same self and inclusive times. A recursive function has a node for its outermost calls and
/// one for the others, and the arcs within a cycle are estimates.
Graph balanced_graph(Stats stats, const Symbols& symbols);

}  // namespace profkit::pstats
