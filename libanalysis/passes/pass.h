#pragma once

#include <functional>
#include <string>
#include <vector>

#include "libanalysis/engines/plan.h"
#include "libanalysis/model/profile.h"
#include "libanalysis/support/log.h"

namespace profkit {

/// What a pass may look at.
struct PassInput {
  Symbols& symbols;
  FunctionSet present;  ///< The functions that earlier passes have left.
  Log& log;
};

/// A rewrite of a profile. It decides once per function, and so serves stacks and graphs alike.
struct Pass {
  std::string description;  ///< As command-line options.
  std::function<Plan(PassInput&)> plan;
  Detail needs = kFunctionsOnly;
};

struct PassOptions {
  std::string metric{};  ///< The one that notes speak of. Empty for the profile's default.
  Log* log = &Log::silent();
};

/// Applies the passes in order, records them in the profile, and notes how much had to be estimated.
void run_passes(Profile& profile, const std::vector<Pass>& passes, const PassOptions& options = {});

/// The detail that a profile must be read with for these passes.
Detail needed_detail(const std::vector<Pass>& passes);

}  // namespace profkit
