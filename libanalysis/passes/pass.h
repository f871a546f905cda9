#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "libanalysis/engines/engine.h"
#include "libanalysis/support/amount.h"
#include "libanalysis/support/log.h"

namespace profkit {

/// What a pass may look at.
struct PassInput {
  Symbols& symbols;     ///< It may add functions.
  FunctionSet present;  ///< The functions that earlier passes have left.
  const Profile& profile;
  const Metric& metric;
  std::int64_t first_time;  ///< Of the samples before any pass, or Sample::kNoTime.
  Log& log;
  std::vector<std::string>& misses;  ///< Takes the patterns that match nothing.
};

/// A rewrite of a profile. It decides once per function, and so serves stacks and graphs alike.
struct Pass {
  std::string description;  ///< As command-line options.
  std::function<Plan(PassInput&)> plan;
  Detail needs = kFunctionsOnly;
  bool depends_on_metric = false;  ///< On the one that the passes go by.
  bool is_guess = false;           ///< No bounds hold after it.

  struct Threshold {
    Amount amount;
    std::string metric;  ///< Empty for the one that the passes go by.
  };
  /// Set if it hides what costs less than this. A comparison must decide that for all its runs together.
  std::optional<Threshold> threshold{};
};

struct PassOptions {
  std::string metric{};  ///< The one that thresholds and notes go by. Empty for the profile's default.
  Log* log = &Log::silent();
  bool keeps_pending_graph = false;
  bool keeps_hidden_costs = false;  ///< Fill Profile::hidden_costs.
};

struct PassResult {
  /// If it was asked for, and the profile is a graph.
  std::optional<PendingGraph> pending{};
};

/// Applies the passes in order and records them in the profile. It notes how much cost they dropped or estimated.
/// If a pass throws, the profile is of no further use.
PassResult run_passes(Profile& profile, const std::vector<Pass>& passes, const PassOptions& options = {});

/// The detail that a profile must be read with for these passes.
Detail needed_detail(const std::vector<Pass>& passes);

}  // namespace profkit
