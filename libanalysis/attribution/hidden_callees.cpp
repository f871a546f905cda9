#include "libanalysis/attribution/hidden_callees.h"

#include "libanalysis/attribution/hidden_region.h"
#include "libanalysis/support/apportion.h"

namespace profkit {

HiddenCallees::HiddenCallees(const Graph& graph, const NodeSet& hidden) {
  const HiddenRegion region(graph, hidden, entering_costs(graph));
  for (const std::size_t row : graph.arcs.ids()) {
    const Arc& arc = graph.arcs[row];
    if (hidden[arc.caller] || !hidden[arc.callee]) continue;
    Line& line = lines_[{graph.nodes[arc.caller].function, arc.site.file, arc.site.line}];
    Callee& callee = line.callees[graph.nodes[arc.callee].function];
    line.gain.resize(graph.arcs.width());
    callee.costs.resize(graph.arcs.width());
    add_costs(callee.costs, graph.arcs.costs(row));
    callee.is_estimated |= arc.estimated || arc.divided;
    callee.calls_visible_code |= !region.is_dead_end[arc.callee];
  }
  add_self_rows(graph, -1);
}

void HiddenCallees::add_self_rows(const Graph& graph, Cost sign) {
  for (const std::size_t row : graph.self.ids()) {
    const SelfCost& self = graph.self[row];
    const auto line = lines_.find({graph.nodes[self.node].function, self.position.file, self.position.line});
    if (line == lines_.end()) continue;
    line->second.is_estimated |= self.estimated || self.divided;
    for (std::size_t metric = 0; metric < graph.self.width(); ++metric)
      add_cost(line->second.gain[metric], sign * graph.self.costs(row)[metric]);
  }
}

/// All of a callee's cost stays on the line unless it calls visible code. Those that do share the rest of the gain.
void HiddenCallees::share_out_rest(Line& line) {
  std::vector<Callee*> sharing;
  for (auto& [function, callee] : line.callees) {
    if (callee.calls_visible_code) {
      sharing.push_back(&callee);
      continue;
    }
    for (std::size_t metric = 0; metric < line.gain.size(); ++metric) line.gain[metric] -= callee.costs[metric];
  }
  for (Callee* const callee : sharing) callee->is_estimated |= line.is_estimated || sharing.size() > 1;
  for (std::size_t metric = 0; metric < line.gain.size(); ++metric) {
    const auto weight = [&](std::size_t index) { return std::abs(static_cast<double>(sharing[index]->costs[metric])); };
    const auto give = [&](std::size_t index, Cost part) { sharing[index]->costs[metric] = part; };
    apportion(line.gain[metric], sharing.size(), weight, give);
  }
}

CostTable<HiddenCost> HiddenCallees::costs_in(const Graph& graph) && {
  add_self_rows(graph, 1);
  CostTable<HiddenCost> costs(graph.self.width());
  for (auto& [place, line] : lines_) {
    share_out_rest(line);
    const auto [function, file, number] = place;
    for (const auto& [id, callee] : line.callees) {
      if (any_cost(callee.costs)) costs.add({function, id, {file, number}, callee.is_estimated}, callee.costs);
    }
  }
  return costs;
}

}  // namespace profkit
