#pragma once

#include <string>
#include <vector>

#include "libanalysis/attribution/hidden_region.h"
#include "libanalysis/attribution/pending_graph.h"
#include "libanalysis/model/profile.h"

namespace profkit {

/// Works out which calling contexts callgrind must record, so that hiding needs no guess. A context must reach up to
/// a caller whose visible owner is certain.
class ContextOptions {
 public:
  ContextOptions(const Symbols& symbols, const PendingGraph& pending, const Metric& metric);

  std::vector<std::string> for_all_doubt() const;
  /// One length for all functions. `open` weighs each node's doubt.
  std::vector<std::string> for_most_doubt(const Column<double, NodeId>& open) const;
  static std::vector<std::string> for_whole_contexts();

 private:
  std::string_view name_of(NodeId function) const;  // as valgrind knows it
  NodeSet skippable_functions() const;

  const Symbols& symbols_;
  const PendingGraph& pending_;
  // As a new recording would be without contexts. Each function is the node of its own number.
  Graph graph_{1};
  NodeSet hidden_;
  NodeSet doubtful_;
  NodeSet is_called_;  // and so known to valgrind, unlike code that is only inlined
};

}  // namespace profkit
