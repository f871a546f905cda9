#pragma once

#include "libanalysis/flow/network.h"

namespace profkit {

/// A graph after all passes, just before its hidden nodes go and their cost has to be guessed at. Its ids are those of
/// the profile that the passes leave.
struct PendingGraph {
  Graph graph;
  NodeSet hidden;
  Network network;
  std::vector<EdgeCosts> costs;                  ///< For each stored metric.
  Column<FunctionId, NodeId> first_functions{};  ///< Before any pass renamed them.
  bool was_estimated = false;                    ///< It had marks before any pass.
  NodeSet cut_at{};                              ///< The nodes that a filter went by. Empty if there was none.
};

}  // namespace profkit
