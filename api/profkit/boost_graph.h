#pragma once

// A profile's call graph for the algorithms of Boost.Graph. Only this header needs Boost.

#include <boost/graph/adjacency_list.hpp>

#include "profkit/profkit.h"

namespace profkit {

struct CallGraphVertex : GroupCost {
  FunctionView function;
};

/// A vertex for each function, and an edge for each pair of a caller and a callee. The names belong to the profile.
using CallGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS, CallGraphVertex, GroupArc>;

inline CallGraph call_graph(const Profile& profile, const std::string& metric_name = "") {
  const Metric& metric = profile.metrics.find(metric_name);
  const Groups functions = make_groups(profile.symbols);
  const GroupCosts costs = group_costs(profile, metric, functions);
  CallGraph graph;
  Column<CallGraph::vertex_descriptor, Groups::Id> vertex_of(functions.count);
  for (const Groups::Id id : costs.ids()) {
    if (costs[id].is_present)
      vertex_of[id] = add_vertex({costs[id], profile.symbols.view(static_cast<FunctionId>(id))}, graph);
  }
  for (const GroupArc& arc : group_arcs(profile, metric, functions))
    add_edge(vertex_of[arc.caller], vertex_of[arc.callee], arc, graph);
  return graph;
}

}  // namespace profkit
