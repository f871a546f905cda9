#pragma once

#include <cstdint>
#include <vector>

namespace profkit {

/// Some calls and their inclusive cost.
struct Flow {
  double cost = 0;
  double calls = 0;  ///< 0 if unknown.
};

/// What a graph knows of one function: the calls that came in and those that went out, but not which led to which.
struct Junction {
  std::vector<Flow> in;
  std::vector<Flow> out;
};

/// The part of an outgoing flow that an incoming one caused.
struct Share {
  std::uint32_t in = 0;
  std::uint32_t out = 0;
  double cost = 0;
  double calls = 0;
};

/// Shares out every outgoing flow. What an incoming flow has left is its part of the self cost.
/// The shares of one outgoing flow are adjacent.
std::vector<Share> estimate_shares(const Junction& junction);

}  // namespace profkit
