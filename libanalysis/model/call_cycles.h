#pragma once

#include "libanalysis/model/graph.h"
#include "libanalysis/model/groups.h"

namespace profkit {

/// The cycles of calls among the groups of a graph.
class CallCycles {
 public:
  enum class Arcs {
    listed,    ///< Those that the graph has rows for.
    possible,  ///< Also those that an estimate may have left out.
  };

  CallCycles(const Graph& graph, const Groups& groups, Arcs arcs = Arcs::possible);

  /// Groups share a number if each can lead to the other. All are below count().
  std::uint32_t number_of(Groups::Id group) const { return numbers_[row_of(group)]; }
  std::size_t count() const { return numbers_.size(); }
  bool are_joined(Groups::Id a, Groups::Id b) const { return number_of(a) == number_of(b); }
  /// Whether a stack can leave the group and come back.
  bool can_return_to(Groups::Id group) const { return sizes_[number_of(group)] > 1; }

 private:
  Column<std::uint32_t> numbers_;
  Column<std::uint32_t> sizes_;
};

/// Gives the outermost level to the functions without levels that no path leads back to.
void infer_levels(Graph& graph, const Symbols& symbols);

}  // namespace profkit
