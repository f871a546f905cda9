#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "libanalysis/model/costs.h"
#include "libanalysis/model/ids.h"

namespace profkit {

/// Some calls and their inclusive cost.
struct Calls {
  double cost = 0;
  double calls = 0;
  /// The visible function at the far end, if it is one, and where it lives.
  std::optional<ObjectId> object{};
  /// For an incoming flow: its caller. For an outgoing one: its callee, if that was not on the stack already.
  std::optional<FunctionId> function{};
  std::span<const Cost> all_costs{};  ///< In every metric.
};

/// What a graph knows of one function: the calls that came in and those that went out, but not which led to which.
struct Junction {
  std::vector<Calls> in;
  std::vector<Calls> out;
  bool counts_known = true;
};

/// The part of an outgoing flow that an incoming one caused.
struct Share {
  std::uint32_t in = 0;
  std::uint32_t out = 0;
  double cost = 0;
  double calls = 0;
};

/// Shares out every outgoing flow, among few incoming ones. What an incoming flow has left is its part of the self
/// cost. The shares of one outgoing flow are adjacent. docs/attribution.md explains the method.
std::vector<Share> estimate_shares(const Junction& junction);

}  // namespace profkit
