#pragma once

#include "libanalysis/attribution/estimate.h"
#include "libanalysis/model/profile.h"

namespace profkit {

struct EliminationOptions {
  Estimator estimator = estimate_shares;
  /// Runs if the graph leaves any choice, while it still has all its rows.
  std::function<void()> before_guessing{};
};

/// Removes the hidden nodes' rows from a profile's graph. Their self cost becomes self cost of the nearest visible
/// callers, at the sites of the calls, and their visible callees become callees of those callers. In every metric the
/// total stays, and so does what each visible node receives and spends. Rows that the graph does not decide are marked.
/// Returns whether a function's figure became an estimate.
bool eliminate(Profile& profile, NodeSet hidden, const EliminationOptions& options = {});

}  // namespace profkit
