#pragma once

#include "libanalysis/model/profile.h"

namespace profkit {

/// Removes the hidden nodes' rows from a profile's graph. Their self cost becomes self cost of the nearest visible
/// callers, at the sites of the calls, and their visible callees become callees of those callers. In every metric the
/// total stays, and so does what each visible node receives and spends. Rows that the graph does not decide are marked.
/// Returns whether a function's figure became an estimate.
bool eliminate(Profile& profile, NodeSet hidden);

}  // namespace profkit
