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
};

struct Explanation {
  std::vector<Doubt> doubts;  ///< The dearest first.
  /// Options for valgrind's callgrind, with which a new recording leaves no doubt about what is hidden.
  std::vector<std::string> options;
};

/// The shell command for a recording that leaves no doubt. If hiding left none, it records whole contexts.
std::string recording_command(const Explanation& explanation);

/// `profile` is what the passes left.
Explanation explain(const Profile& profile, const PendingGraph& pending, const Metric& metric);

}  // namespace profkit
