#include "tests/support/random_run.h"

#include <fmt/format.h>

#include <random>

namespace profkit {
namespace {

struct Call {
  std::size_t parent = 0;
  std::size_t depth = 0;
  FunctionId function{};
  std::uint32_t line = 0;  ///< Where it is called.
  std::uint32_t self_line = 0;
  std::int64_t count = 1;
  std::vector<Cost> self{}, inclusive{};
};

std::vector<Call> random_calls(unsigned seed, unsigned function_count, std::size_t metric_count,
                               bool has_several_roots) {
  std::mt19937 random(seed);
  std::vector<Call> calls(5 + random() % (6UL * function_count));
  for (std::size_t index = 0; index < calls.size(); ++index) {
    Call& call = calls[index];
    call.function = static_cast<FunctionId>(index == 0 ? 0 : random() % function_count);
    call.line = static_cast<std::uint32_t>(1 + random() % 3);
    call.self_line = static_cast<std::uint32_t>(1 + index % 3);
    if (index > 0 && !(has_several_roots && random() % 8 == 0)) {
      call.parent = random() % index;
      call.depth = calls[call.parent].depth + 1;
      call.count = static_cast<std::int64_t>(1 + random() % 4) * (random() % 2 == 0 ? calls[call.parent].count : 1);
    }
    for (std::size_t metric = 0; metric < metric_count; ++metric) {
      const bool is_free = metric > 0 && random() % 2 == 0;
      call.self.push_back(is_free ? 0 : static_cast<Cost>(1 + random() % 50) * (metric == 0 ? call.count : 1));
    }
    call.inclusive = call.self;
  }
  for (std::size_t index = calls.size() - 1; index > 0; --index) {
    if (calls[index].depth > 0) add_costs(calls[calls[index].parent].inclusive, calls[index].inclusive);
  }
  return calls;
}

Stacks as_stacks(const std::vector<Call>& calls, Symbols& symbols) {
  StackTableBuilder table;
  CostTable<Sample> samples(calls.front().self.size());
  std::vector<StackId> callers;
  const auto frame_at = [&](FunctionId function, std::uint32_t line) {
    return symbols.frames.intern({.function = function, .position = {.line = line}});
  };
  for (const Call& call : calls) {
    callers.push_back(call.depth == 0
                          ? StackId::none
                          : table.push(callers[call.parent], frame_at(calls[call.parent].function, call.line)));
    samples.add({table.push(callers.back(), frame_at(call.function, call.self_line))}, call.self);
  }
  return {std::move(table).finish(), samples};
}

Graph as_graph(const std::vector<Call>& calls, Symbols& symbols, bool has_contexts) {
  Graph graph(calls.front().self.size());
  for (const Call& call : calls) {
    Node node{call.function, Node::kOutermost};
    std::string context;
    for (const Call* caller = &call; caller->depth > 0;) {
      caller = &calls[caller->parent];
      if (caller->function == call.function) node.level = Node::kOutermost + 1;
      context.append(context.empty() ? "" : "'").append(symbols.name(caller->function));
    }
    if (has_contexts) node.context = symbols.strings.intern(context);
    const NodeId id = graph.nodes.push_back(node);
    graph.self.add({.node = id, .position = {.line = call.self_line}}, call.self);
    if (call.depth > 0)
      graph.arcs.add({static_cast<NodeId>(call.parent), id, {.line = call.line}, call.count}, call.inclusive);
  }
  replace_nodes(graph, graph.nodes);
  compact_rows(graph);
  return graph;
}

}  // namespace

RandomRun::RandomRun(unsigned seed, unsigned function_count, std::size_t metric_count, bool has_several_roots) {
  for (unsigned number = 0; number < function_count; ++number) {
    stacks.symbols.intern_function(fmt::format("lib{}.so", number % 3), fmt::format("s{}.c", number % 4),
                                   fmt::format("f{}", number));
  }
  for (std::size_t metric = 0; metric < metric_count; ++metric)
    stacks.metrics.intern(fmt::format("m{}", metric), kEventsUnit);
  contexts = graph = stacks;
  const std::vector<Call> calls = random_calls(seed, function_count, metric_count, has_several_roots);
  stacks.body = as_stacks(calls, stacks.symbols);
  graph.body = as_graph(calls, graph.symbols, false);
  contexts.body = as_graph(calls, contexts.symbols, true);
}

}  // namespace profkit
