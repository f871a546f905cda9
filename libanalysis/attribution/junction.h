#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "libanalysis/model/graph.h"

namespace profkit {

inline bool is_multiple(double value, double of) { return of > 0 && std::floor(value / of) * of == value; }

/// Some calls and their inclusive cost.
struct Calls {
  double cost = 0;
  double calls = 0;                    ///< 0 if they were not counted.
  std::optional<NodeId> end{};         ///< Where they come from or go to. That can be several calls away.
  std::optional<std::uint32_t> arc{};  ///< The recorded arc that most of them took last.
  std::span<const Cost> all_costs{};   ///< In every metric, if known.

  double first_calls = 0;  ///< The recorded number at the far end, if known.

  double price() const { return cost / std::max(calls, 1.0); }
};

/// The graph and the symbols that flows are of.
class CallEvidence {
 public:
  /// `guide` is the metric that estimates go by.
  CallEvidence(const Graph& graph, const Symbols& symbols, std::size_t guide)
      : graph_(graph), symbols_(symbols), guide_(guide) {}

  Calls flow(std::span<const Cost> costs, std::int64_t calls, std::optional<NodeId> end,
             std::optional<std::uint32_t> arc) const {
    const bool has_calls = arc ? is_counted(*arc) : graph_.counts_known;
    return {.cost = std::abs(static_cast<double>(costs[guide_])),
            .calls = has_calls ? std::max(static_cast<double>(calls), 1.0) : 0,
            .end = end,
            .arc = arc,
            .all_costs = costs};
  }
  /// All of a recorded arc, with its caller as the end.
  Calls whole_arc(std::uint32_t arc) const {
    return flow(graph_.arcs.costs(arc), graph_.arcs[arc].calls, graph_.arcs[arc].caller, arc);
  }

  double cost_of(std::uint32_t arc) const { return std::abs(static_cast<double>(graph_.arcs.costs(arc)[guide_])); }
  bool is_counted(std::uint32_t arc) const { return graph_.arcs[arc].calls > 0; }
  const Node& node(NodeId id) const { return graph_.nodes[id]; }
  const Function& function_of(NodeId id) const { return symbols_.functions()[node(id).function]; }

 private:
  const Graph& graph_;
  const Symbols& symbols_;
  std::size_t guide_;
};

/// What a graph knows of one function: the calls that came in and those that went out, but not which led to which.
struct Junction {
  const CallEvidence& evidence;
  NodeId node{};
  std::vector<Calls> in{};
  std::vector<Calls> out{};
};

/// The part of an outgoing flow that an incoming one caused.
struct Share {
  std::uint32_t in = 0;
  std::uint32_t out = 0;
  double cost = 0;
  double calls = 0;
};

/// Shares out every outgoing flow. What an incoming flow has left is its part of the self cost. The shares of one
/// outgoing flow are adjacent.
using Estimator = std::function<std::vector<Share>(const Junction&)>;

}  // namespace profkit
