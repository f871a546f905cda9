#pragma once

#include <memory>

#include "libanalysis/engines/plan.h"
#include "libanalysis/model/profile.h"

namespace profkit {

/// Applies plans to a profile's body, in order. The profile is whole again after finish().
class Engine {
 public:
  virtual ~Engine() = default;

  /// The functions that the plans so far have left.
  virtual FunctionSet functions() const = 0;
  virtual void apply(const Plan& plan) = 0;
  virtual void finish() = 0;
};

std::unique_ptr<Engine> make_stack_engine(Profile& profile);
std::unique_ptr<Engine> make_graph_engine(Profile& profile);

}  // namespace profkit
