#include "libanalysis/model/builder.h"

#include <fmt/format.h>

#include "libanalysis/support/text.h"

namespace profkit {

ProfileBuilder::ProfileBuilder(const std::vector<MetricName>& metrics)
    : samples_(metrics.size()), graph_(metrics.size()) {
  for (const auto& [name, unit] : metrics) profile_.metrics.intern(name, unit);
  if (metrics.empty() || profile_.metrics.stored.size() < metrics.size())
    throw Error("a profile needs one or more metrics, each with a name of its own");
}

void ProfileBuilder::check(const Costs& costs, bool is_stack) {
  if (costs.size() != samples_.width()) {
    throw Error(fmt::format("got {} for {}", count_of(costs.size(), "cost"), count_of(samples_.width(), "metric")));
  }
  if (has_stacks_.value_or(is_stack) != is_stack) throw Error("a profile has either stacks, or self costs and calls");
  has_stacks_ = is_stack;
}

FunctionId ProfileBuilder::intern(const FunctionView& function) {
  return profile_.symbols.intern_function(function.object, function.file, function.name, {.kind = function.kind});
}

NodeId ProfileBuilder::node_of(const FunctionView& function) {
  const FunctionId id = intern(function);
  if (row_of(id) == graph_.nodes.size()) graph_.nodes.push_back({id});
  return static_cast<NodeId>(id);
}

void ProfileBuilder::add_stack(const std::vector<FunctionView>& stack, const Costs& costs, const Labels& labels,
                               std::int64_t time) {
  check(costs, true);
  Symbols& symbols = profile_.symbols;
  Sample sample{.time = time};
  for (const FunctionView& function : stack)
    sample.stack = stacks_.push(sample.stack, symbols.frames.intern({intern(function)}));
  if (stack.empty()) sample.stack = stacks_.push(sample.stack, symbols.frames.intern({no_stack_function(symbols)}));
  std::vector<Label> interned;
  for (const auto& [key, value] : labels) {
    const auto* text = std::get_if<std::string>(&value);
    interned.push_back(text != nullptr ? symbols.text_label(key, *text)
                                       : symbols.number_label(key, std::get<std::int64_t>(value)));
  }
  sample.labels = symbols.label_sets.intern(interned);
  add_costs(samples_.costs_of(sample), costs);
}

void ProfileBuilder::add_self(const FunctionView& function, const Costs& costs, std::uint32_t line) {
  check(costs, false);
  graph_.self.add({.node = node_of(function), .position = {profile_.symbols.files.intern(function.file), line}}, costs);
}

void ProfileBuilder::add_call(const FunctionView& caller, const FunctionView& callee, std::int64_t calls,
                              const Costs& costs, std::uint32_t line) {
  check(costs, false);
  if (calls < 0) throw Error("a call count is negative");
  graph_.arcs.add({node_of(caller), node_of(callee), {profile_.symbols.files.intern(caller.file), line}, calls}, costs);
}

Profile ProfileBuilder::finish() && {
  if (has_stacks_.value_or(true)) {
    profile_.body = Stacks{std::move(stacks_).finish(), std::move(samples_).finish()};
  } else {
    compact_rows(graph_);
    profile_.body = std::move(graph_);
  }
  validate(profile_);
  return std::move(profile_);
}

}  // namespace profkit
