#include "libanalysis/reports/lines.h"

#include <map>

#include "libanalysis/measure/group_costs.h"
#include "libanalysis/measure/once_per_stack.h"
#include "libanalysis/model/call_cycles.h"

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

/// What decides whether a line of a function can count a stack twice.
struct Nesting {
  bool may_nest = false;
  bool lacks_levels = false;
  bool has_unlisted_calls = false;  ///< A line may call more than its rows say.
  std::vector<std::size_t> recursive_lines{};
};

/// Only a line from which its function can be entered again may count a stack twice. If there is one such line, all
/// nested activations lie within its outermost calls.
void count_stacks_once(Nesting& nesting, const GroupCost& function, const Column<Cost>& outermost, Lines& lines) {
  sort_unique(nesting.recursive_lines);
  const bool is_only_line = nesting.recursive_lines.size() == 1 && !nesting.has_unlisted_calls;
  for (const std::size_t index : nesting.recursive_lines) {
    LineCost& line = lines.all[index];
    const bool is_known =
        !nesting.lacks_levels && outermost[index] != 0 && (is_only_line || outermost[index] == line.inclusive);
    line.inclusive = is_known ? outermost[index] : std::min(line.inclusive, function.inclusive);
    line.is_estimated |= !is_known;
  }
}

void add_costs_in(const Graph& graph, const Profile& profile, const Metric& metric, Lines& lines) {
  Column<Cost> outermost;
  std::map<FunctionId, Nesting> nestings;
  const auto add = [&](NodeId node, const Position& position, Cost cost, const auto& row) {
    const std::size_t index = lines.index_of(graph.nodes[node].function, position);
    if (index == kNoKey) return index;
    outermost.resize(lines.all.size());
    add_cost(lines.all[index].inclusive, cost);
    lines.all[index].is_estimated |= row.estimated || row.divided;
    if (graph.nodes[node].level == Node::kOutermost) add_cost(outermost[index], cost);
    Nesting& nesting = nestings[graph.nodes[node].function];
    nesting.may_nest |= graph.nodes[node].level != Node::kOutermost;
    nesting.lacks_levels |= graph.nodes[node].level == Node::kAnyLevel;
    nesting.has_unlisted_calls |= graph.nodes[node].may_call_more || row.divided;
    return index;
  };
  for (const std::size_t row : graph.self.ids()) {
    const Cost cost = metric.of(graph.self.costs(row));
    const std::size_t index = add(graph.self[row].node, graph.self[row].position, cost, graph.self[row]);
    if (index != kNoKey) add_cost(lines.all[index].self, cost);
  }

  const Groups functions = make_groups(profile.symbols);
  const CallCycles cycles(graph, functions);
  for (const std::size_t row : graph.arcs.ids()) {
    const Arc& arc = graph.arcs[row];
    const std::size_t index = add(arc.caller, arc.site, metric.of(graph.arcs.costs(row)), arc);
    const FunctionId caller = graph.nodes[arc.caller].function;
    if (index != kNoKey && cycles.are_joined(functions.of[caller], functions.of[graph.nodes[arc.callee].function]))
      nestings[caller].recursive_lines.push_back(index);
  }
  const GroupCosts costs = group_costs(profile, metric, functions);
  for (auto& [function, nesting] : nestings) {
    if (nesting.may_nest) count_stacks_once(nesting, costs[functions.of[function]], outermost, lines);
  }
  for (LineCost& line : lines.all) {
    if (line.is_estimated && line.self > 0) line.inclusive = std::max(line.inclusive, line.self);
  }
}

}  // namespace

std::vector<LineCost> line_costs(const Profile& profile, const Metric& metric,
                                 const std::vector<FunctionId>& functions) {
  Lines lines(profile.symbols, functions);
  std::visit([&](const auto& body) { add_costs_in(body, profile, metric, lines); }, profile.body);
  for (LineCost& line : lines.all) line.is_estimated |= profile.metadata.provenance.has_estimated_paths;
  return lines.sorted();
}

}  // namespace profkit
