#pragma once

#include <string>
#include <vector>

#include "libanalysis/attribution/pending_graph.h"
#include "libanalysis/model/profile.h"

namespace profkit {

/// A hidden function with several visible callers above it and more than one way to spend their cost.
struct Doubt {
  FunctionId function{};
  Cost cost = 0;  ///< What other functions pass to it.
  std::size_t callers = 0;
  std::size_t callees = 0;
  Cost open = 0;  ///< The part of that which is not from its main caller, or else not for its main callee.
};

struct Explanation {
  std::vector<Doubt> doubts;  ///< The most open first.
  /// Options for valgrind's callgrind, with which a new recording leaves no doubt. Their order matters.
  std::vector<std::string> options;
  /// The shortest that remove about 90% of it.
  std::vector<std::string> short_options{};
  /// The profile had estimates before the passes, and no longer shows their cause.
  bool was_estimated = false;
};

/// `profile` is what the passes left.
Explanation explain(const Profile& profile, const PendingGraph& pending, const Metric& metric);

}  // namespace profkit
