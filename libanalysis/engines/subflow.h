#pragma once

#include "libanalysis/engines/network.h"

namespace profkit {

/// How much of an edge's cost belongs to a part of the flow, as far as that is known beforehand.
enum class Belongs : std::uint8_t { unknown, none, all };

struct SubflowQuestion {
  const std::vector<Digraph::Edge>& edges;
  Column<Belongs> belongs;  ///< By edge. It must be known for those that leave an open vertex.
  Column<bool> is_open;     ///< By vertex: the part may begin or end there. Elsewhere it is conserved.
};

/// Follows a part of a flow without negative costs through the network. Where it meets the rest, it is taken to go on
/// in proportion, and its ranges say what else it could do.
Flows trace_subflow(SubflowQuestion question, const Flows& whole);

/// What is left of a flow without one of its parts.
Flows remainder(const Flows& whole, const Flows& part);

}  // namespace profkit
