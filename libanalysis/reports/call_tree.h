#pragma once

#include <string>
#include <vector>

#include "libanalysis/model/profile.h"

namespace profkit {

struct TreeOptions {
  std::string metric{};
  std::string base_metric{};  ///< A second metric to compare with, if any.
  bool inverted = false;      ///< From the leaves to their callers.
  double least_share = 0.01;  ///< Of the total. Smaller nodes are left out.
  std::uint32_t most_depth = 0;
  std::size_t most_nodes = 0;  ///< The largest stay. 0 stands for any number, as it does above.
  bool sorts_by_name = false;
  /// A path from a root. Only it and what lies below it are wanted, and `least_share` is of that. A function that is
  /// not found on the way is passed over, as a pass may have hidden it.
  std::vector<FunctionId> zoom{};
};

struct CostPair {
  Cost now = 0;
  Cost base = 0;
};

struct TreeNode {
  FunctionId function{};
  std::uint32_t depth = 0;  ///< 0 for a root.
  CostPair total{};
  CostPair self{};  ///< Of the stacks that end here. In an inverted tree they end at their root.
  /// Its room in a picture: the magnitudes of its costs in both metrics. A node's children never need more than it has.
  double weight = 0;
};

struct CallTree {
  std::vector<TreeNode> nodes;  ///< Each before its children, which come largest first or by name.
  CostPair total;
  double weight = 0;
  bool is_estimated = false;
  bool is_self_estimated = false;  ///< Even the functions' own costs, which are the roots of an inverted tree.
};

/// A graph is expanded first.
CallTree call_tree(const Profile& profile, const TreeOptions& options = {});

}  // namespace profkit
