#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "libanalysis/flow/network.h"

namespace profkit {

/// How much of an edge's cost belongs to a part of the flow, whatever that cost is.
enum class Belongs : std::uint8_t { unknown, none, all };

struct PartialFlow : EdgeCosts {
  Column<Belongs> belongs;
};

/// Cost of a part that has reached a vertex where it meets the rest. On a cycle that happens again and again.
struct Meeting {
  Digraph::Vertex vertex;
  std::span<const std::uint32_t> arriving, leaving;  ///< Edges.
  const Column<Cost>& part;                          ///< By edge, so far.
};

/// Gives each leaving edge a weight, for the cost that has arrived since the last meeting.
using MeetingWeigher = std::function<std::vector<double>(const Meeting&)>;

/// What is known beforehand about a part of a flow.
struct PartQuestion {
  const std::vector<Digraph::Edge>& edges;
  Column<Belongs> belongs;  ///< By edge. It must be known for those that leave an open vertex.
  Column<bool> is_open;     ///< By vertex: the part may begin or end there. Elsewhere it is conserved.
  MeetingWeigher weigh;
};

/// Follows a part of a flow without negative costs through the network. Where it meets the rest, it goes on
/// as it is weighed, and its ranges say what else it could do. Nothing if no part of the flow is as the question says.
std::optional<PartialFlow> trace_part(PartQuestion question, const EdgeCosts& whole);

/// What is left of a flow without one of its parts.
PartialFlow remainder(const EdgeCosts& whole, PartialFlow part);

}  // namespace profkit
