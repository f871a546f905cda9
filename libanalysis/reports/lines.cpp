#include "libanalysis/reports/lines.h"

#include <map>

#include "libanalysis/reports/group_costs.h"
#include "libanalysis/reports/once_per_stack.h"
#include "libanalysis/support/digraph.h"

namespace profkit {
namespace {

class Lines {
 public:
  Lines(const Symbols& symbols, const std::vector<FunctionId>& functions)
      : symbols_(symbols), rank_(symbols.functions().size(), kNoKey) {
    for (std::size_t rank = 0; rank < functions.size(); ++rank) rank_[functions[rank]] = rank;
  }

  /// The place in `all`, or kNoKey for a function that is not wanted.
  std::size_t index_of(FunctionId function, const Position& position) {
    if (rank_[function] == kNoKey) return kNoKey;
    const FileId own = symbols_.functions()[function].file;
    const FileId file = position.file == FileId::none ? own : position.file;
    const auto [entry, is_new] =
        indexes_.try_emplace({rank_[function], file != own, symbols_.files[file], position.line}, all.size());
    if (is_new) all.push_back({function, file, position.line});
    return entry->second;
  }

  std::vector<LineCost> sorted() const {
    std::vector<LineCost> lines;
    for (const auto& [key, index] : indexes_) {
      if (all[index].self != 0 || all[index].inclusive != 0) lines.push_back(all[index]);
    }
    return lines;
  }

  std::vector<LineCost> all;

 private:
  const Symbols& symbols_;
  Column<std::size_t, FunctionId> rank_;
  std::map<std::tuple<std::size_t, bool, std::string_view, std::uint32_t>, std::size_t> indexes_;
};

void add_costs_in(const Stacks& stacks, const Profile& profile, const Metric& metric, Lines& lines) {
  Column<std::size_t, FrameId> index_of;
  for (const Frame& frame : profile.symbols.frames) index_of.push_back(lines.index_of(frame.function, frame.position));
  const Column<StackShare> shares =
      once_per_stack(stacks, metric, [&](StackId stack) { return index_of[stacks.table[stack].frame]; });
  for (const std::size_t index : shares.ids()) {
    std::tie(lines.all[index].self, lines.all[index].inclusive) = std::tie(shares[index].self, shares[index].inclusive);
  }
}

/// Only a line from which its function can be entered again may count a stack twice. If there is one such line, all
/// nested activations lie within its outermost calls.
void add_costs_in(const Graph& graph, const Profile& profile, const Metric& metric, Lines& lines) {
  std::map<std::size_t, Cost> outermost;
  const auto add = [&](NodeId node, const Position& position, Cost cost, bool is_estimated) {
    const std::size_t index = lines.index_of(graph.nodes[node].function, position);
    if (index == kNoKey) return index;
    add_cost(lines.all[index].inclusive, cost);
    lines.all[index].is_estimated |= is_estimated;
    if (graph.nodes[node].level == Node::kOutermost) add_cost(outermost[index], cost);
    return index;
  };
  for (const std::size_t row : graph.self.ids()) {
    const Cost cost = metric.of(graph.self.costs(row));
    const std::size_t index = add(graph.self[row].node, graph.self[row].position, cost, graph.self[row].estimated);
    if (index != kNoKey) add_cost(lines.all[index].self, cost);
  }
  std::vector<Digraph::Edge> edges;
  FunctionSet may_nest(profile.symbols.functions().size());
  for (const Arc& arc : graph.arcs)
    edges.emplace_back(row_of(graph.nodes[arc.caller].function), row_of(graph.nodes[arc.callee].function));
  for (const Node& node : graph.nodes) may_nest[node.function] |= node.level != Node::kOutermost;
  const Column<std::uint32_t> cycle = Digraph(may_nest.size(), edges).components();
  std::map<FunctionId, std::vector<std::size_t>> recursive_lines;
  for (const std::size_t row : graph.arcs.ids()) {
    const std::size_t index =
        add(graph.arcs[row].caller, graph.arcs[row].site, metric.of(graph.arcs.costs(row)), graph.arcs[row].estimated);
    const auto function = static_cast<FunctionId>(edges[row].first);
    if (index != kNoKey && may_nest[function] && cycle[edges[row].first] == cycle[edges[row].second])
      recursive_lines[function].push_back(index);
  }
  const GroupCosts costs = group_costs(profile, metric, make_groups(profile.symbols));
  for (auto& [function, indexes] : recursive_lines) {
    sort_unique(indexes);
    for (const std::size_t index : indexes) {
      LineCost& line = lines.all[index];
      const bool is_known = outermost.contains(index) && (indexes.size() == 1 || outermost[index] == line.inclusive);
      line.inclusive =
          is_known ? outermost[index] : std::min(line.inclusive, costs[static_cast<Groups::Id>(function)].inclusive);
      line.is_estimated |= !is_known;
    }
  }
}

}  // namespace

std::vector<LineCost> line_costs(const Profile& profile, const Metric& metric,
                                 const std::vector<FunctionId>& functions) {
  Lines lines(profile.symbols, functions);
  std::visit([&](const auto& body) { add_costs_in(body, profile, metric, lines); }, profile.body);
  return lines.sorted();
}

}  // namespace profkit
