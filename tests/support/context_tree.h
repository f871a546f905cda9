#pragma once

#include "libanalysis/model/profile.h"

namespace profkit {

/// A recording with whole calling contexts, which has the true answer to every estimate.
struct ContextTree {
  struct Context {
    std::uint32_t parent = 0;
    NodeId node{};  ///< In `flat`.
    Cost self = 0;
    Cost inclusive = 0;
  };

  /// Of its default metric.
  explicit ContextTree(const Profile& recording);

  FunctionId function_of(std::uint32_t context) const { return flat.graph()->nodes[contexts[context].node].function; }

  Profile flat;                   ///< The same run as valgrind records it by default.
  std::vector<Context> contexts;  ///< Parents come first. The very first stands above all roots.
};

}  // namespace profkit
