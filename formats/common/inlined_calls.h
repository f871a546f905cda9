#pragma once

#include <vector>

#include "libanalysis/model/profile.h"

namespace profkit {

/// Builds the part of a graph in which each place where a function was inlined is a node. Such a node has one caller,
/// so hiding it takes no guess.
class InlinedCalls {
 public:
  explicit InlinedCalls(const Symbols& symbols) : symbols_(symbols) {}

  /// The Node::inline_site of a function that `caller` calls on this line.
  std::uint32_t site_of(const Node& caller, std::string_view callee, const Position& line) const;

  /// A node comes before those inlined into it.
  void add(NodeId caller, NodeId callee, const Position& line) {
    calls_.push_back({.caller = caller, .callee = callee, .site = line});
  }
  bool empty() const { return calls_.empty(); }

  /// When the new nodes have their rows, gives each the arc that brings what it spends.
  void add_arcs(Graph& graph) const;

 private:
  const Symbols& symbols_;
  std::vector<Arc> calls_;
};

/// Corrects the levels of the functions that were inlined, since the recorder saw only their true calls.
void set_inlined_levels(Profile& profile);

}  // namespace profkit
