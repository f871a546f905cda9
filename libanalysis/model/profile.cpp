#include "libanalysis/model/profile.h"

namespace profkit {
namespace {

[[noreturn]] void throw_misfit() { throw Error("the profile's tables do not fit together"); }

inline void require(bool holds) {
  if (!holds) throw_misfit();
}

template <typename Row>
void add_magnitudes(std::vector<Cost>& sums, const CostTable<Row>& rows) {
  require(rows.width() == sums.size());
  for (const std::size_t row : rows.ids()) {
    const std::span<const Cost> costs = rows.costs(row);
    for (std::size_t metric = 0; metric < costs.size(); ++metric) {
      add_cost(sums[metric], costs[metric] < 0 ? multiply_cost(costs[metric], -1) : costs[metric]);
    }
  }
}

void validate_body(const Stacks& stacks, const Symbols& symbols, std::vector<Cost>& magnitudes) {
  const std::size_t frame_count = symbols.frames.size();
  std::size_t row = 1;
  for (const StackRow& stack : std::span(stacks.table.begin() + 1, stacks.table.end())) {
    require(row_of(stack.parent) < row++ && row_of(stack.frame) < frame_count);
  }
  for (const Sample& sample : stacks.samples) {
    require(sample.stack != StackId::none && row_of(sample.stack) < stacks.table.size() &&
            row_of(sample.labels) < symbols.label_sets.size());
  }
  add_magnitudes(magnitudes, stacks.samples);
}

void validate_body(const Graph& graph, const Symbols& symbols, std::vector<Cost>& magnitudes) {
  const auto exists = [&](NodeId node) { return row_of(node) < graph.nodes.size(); };
  for (const Node& node : graph.nodes) require(row_of(node.function) < symbols.functions().size());
  for (const SelfCost& row : graph.self) require(exists(row.node));
  for (const Jump& jump : graph.jumps) require(exists(jump.from) && exists(jump.to));
  Cost calls = 0;
  for (const Arc& arc : graph.arcs) {
    require(exists(arc.caller) && exists(arc.callee) && arc.calls >= 0);
    add_cost(calls, arc.calls);
  }
  add_magnitudes(magnitudes, graph.self);
  add_magnitudes(magnitudes, graph.arcs);
}

}  // namespace

std::vector<Cost> Profile::totals() const {
  return stacks() != nullptr ? stacks()->samples.sums() : std::get<Graph>(body).self.sums();
}

Cost Profile::whole(const Metric& metric) const {
  if (stacks() == nullptr) return total(metric);
  Column<bool, LabelSetId> is_base;
  for (const LabelSetId id : symbols.label_sets.ids())
    is_base.push_back(symbols.find_label(id, kBaseLabel).has_value());
  Cost all = 0;
  Cost base = 0;
  const CostTable<Sample>& samples = stacks()->samples;
  for (const std::size_t row : samples.ids()) {
    const Cost size = std::abs(metric.of(samples.costs(row)));
    add_cost(all, size);
    if (is_base[samples[row].labels]) base += size;
  }
  return base > 0 ? base : all;
}

std::int64_t Profile::first_time() const {
  std::int64_t first = Sample::kNoTime;
  if (stacks() == nullptr) return first;
  for (const Sample& sample : stacks()->samples) {
    if (sample.time != Sample::kNoTime && (first == Sample::kNoTime || sample.time < first)) first = sample.time;
  }
  return first;
}

FunctionSet Profile::used_functions() const {
  FunctionSet used(symbols.functions().size());
  if (const Graph* call_graph = graph()) {
    for (const Node& node : call_graph->nodes) used[node.function] = true;
    return used;
  }
  const auto& [table, samples] = std::get<Stacks>(body);
  Column<bool, StackId> is_reached(table.size());
  for (const Sample& sample : samples) is_reached[sample.stack] = true;
  Column<bool, FrameId> is_frame_used(symbols.frames.size());
  for (std::size_t row = table.size() - 1; row > 0; --row) {
    const auto stack = static_cast<StackId>(row);
    if (is_reached[stack]) is_reached[table[stack].parent] = is_frame_used[table[stack].frame] = true;
  }
  for (const FrameId id : symbols.frames.ids()) used[symbols.frames[id].function] |= is_frame_used[id];
  return used;
}

FunctionId no_stack_function(Symbols& symbols) {
  return symbols.intern_function("", "", "[no stack]", {.kind = FunctionKind::label});
}

FunctionId no_visible_caller_function(Symbols& symbols) {
  return symbols.intern_function("", "", kNoVisibleCallerName, {.kind = FunctionKind::label});
}

void validate(const Profile& profile) {
  require(!profile.metrics.stored.empty());
  for (const Frame& frame : profile.symbols.frames) {
    require(row_of(frame.function) < profile.symbols.functions().size());
  }
  for (const FunctionId function : profile.ranges) require(row_of(function) < profile.symbols.functions().size());
  std::vector<Cost> magnitudes(profile.metrics.stored.size());
  std::visit([&](const auto& body) { validate_body(body, profile.symbols, magnitudes); }, profile.body);
}

}  // namespace profkit
