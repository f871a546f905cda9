#pragma once

#include <memory>
#include <optional>

#include "libanalysis/attribution/pending_graph.h"
#include "libanalysis/engines/plan.h"
#include "libanalysis/model/profile.h"

namespace profkit {

/// Applies plans to a profile's body, in order. Between plans, the functions that are left have their true inclusive
/// costs. All else is right again after finish().
class Engine {
 public:
  virtual ~Engine() = default;

  /// The functions that the plans so far have left.
  virtual FunctionSet functions() const = 0;
  /// Returns whether it had to estimate. Throws, with the reason, if the body cannot support the plan.
  virtual bool apply(const Plan& plan) = 0;
  /// A copy of the state before finish(). Nothing for stacks.
  virtual std::optional<PendingGraph> pending() = 0;
  /// Returns whether it had to estimate where hidden cost belongs.
  virtual bool finish() = 0;
};

struct EngineOptions {
  bool keeps_hidden_costs = false;  ///< finish() fills Profile::hidden_costs.
};

std::unique_ptr<Engine> make_stack_engine(Profile& profile, EngineOptions options);
std::unique_ptr<Engine> make_graph_engine(Profile& profile, EngineOptions options);

}  // namespace profkit
