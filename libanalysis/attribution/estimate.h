#pragma once

#include "libanalysis/attribution/junction.h"
#include "libanalysis/attribution/weights.h"

namespace profkit {

/// The Estimator behind every guess. It gives each outgoing flow to few incoming ones. docs/attribution.md explains
/// the method.
std::vector<Share> estimate_shares(const Junction& junction);

/// The same with other weights than the fitted ones.
std::vector<Share> estimate_shares_by(const Factors& factors, const Junction& junction);

}  // namespace profkit
