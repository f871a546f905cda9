#pragma once

#include "libanalysis/model/profile.h"

namespace profkit::callgrind {

/// The parts of "name'2'caller'its_caller".
struct NodeName {
  std::string_view function;
  std::uint32_t level = Node::kOutermost;
  std::string_view context{};
};

/// Splits at the first apostrophe from `start` on that looks like a separator.
NodeName split_node_name(std::string_view name, std::size_t start = 0);

FunctionId intern_function(Symbols& symbols, const Function& function);

/// How the file mentioned a node.
struct Mentions {
  bool has_block = false;
  bool is_place_implied = false;  ///< It was called without an object or a file, and so took its caller's.
  bool is_any_level = false;

  bool was_renamed = false;  ///< It may have become equal to another.
};

/// Decides what only the whole file can tell: which apostrophes are part of a name, which function a call without
/// object or file means, and, unless `has_true_levels`, whether the producer tracked recursion.
void resolve_nodes(Profile& profile, const Column<Mentions, NodeId>& mentions, bool has_true_levels);

}  // namespace profkit::callgrind
