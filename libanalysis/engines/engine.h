#pragma once

#include <functional>
#include <memory>

#include "libanalysis/engines/network.h"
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
  /// Throws, with the reason, if the body cannot support the plan.
  virtual void apply(const Plan& plan) = 0;
  virtual void finish() = 0;
};

/// A graph after all plans, just before its hidden nodes go and their cost has to be guessed at.
struct PendingGraph {
  const Profile& profile;
  const NodeSet& hidden;
  const Network& network;
  const std::vector<Flows>& flows;  ///< For each stored metric.
};
using GraphObserver = std::function<void(const PendingGraph&)>;

std::unique_ptr<Engine> make_stack_engine(Profile& profile);
std::unique_ptr<Engine> make_graph_engine(Profile& profile, GraphObserver observer);

}  // namespace profkit
