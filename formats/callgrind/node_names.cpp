#include "formats/callgrind/node_names.h"

#include <absl/container/flat_hash_map.h>

#include "libanalysis/model/call_cycles.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/text_map.h"

namespace profkit::callgrind {
namespace {

/// A context begins with the name of a function in the file. Anything else was a prime or a quote in a name.
bool rejoin_false_contexts(Symbols& symbols, Column<Node, NodeId>& nodes) {
  const auto has_context = [](const Node& node) { return node.context != StringId::none; };
  if (std::none_of(nodes.begin(), nodes.end(), has_context)) return false;
  TextSet names;
  for (const FunctionId function : symbols.functions().ids()) names.insert(symbols.name(function));
  const auto is_context = [&](std::string_view text) { return names.contains(split_node_name(text).function); };
  Column<std::optional<bool>, StringId> is_true_context(symbols.strings.size());
  for (std::size_t row = 0; row < nodes.size(); ++row) {
    constexpr std::size_t kAhead = 8;  // contexts fill far more than the cache
    if (row + kAhead < nodes.size()) __builtin_prefetch(symbols.strings[nodes.begin()[row + kAhead].context].data());
    const StringId context = nodes.begin()[row].context;
    if (!is_true_context[context]) is_true_context[context] = is_context(symbols.strings[context]);
  }

  bool changed = false;
  for (Node& node : nodes) {
    if (!has_context(node) || node.level > Node::kOutermost || is_true_context[node.context] == true) continue;
    const std::string whole =
        std::string(symbols.name(node.function)) + '\'' + std::string(symbols.strings[node.context]);
    NodeName name = split_node_name(whole);
    while (!name.context.empty() && name.level == Node::kOutermost && !is_context(name.context)) {
      name = split_node_name(whole, name.function.size() + 1);
    }
    Function function = symbols.functions()[node.function];
    function.name = symbols.strings.intern(name.function);
    node.function = intern_function(symbols, function);
    node.level = name.level;
    node.context = symbols.strings.intern(name.context);
    changed = true;
  }
  return changed;
}

/// Some producers never write `cob=` or `cfi=`. Their callee is the one function of that name with costs of its own.
bool redirect_implied_callees(const Symbols& symbols, const Column<Mentions, NodeId>& mentions,
                              Column<Node, NodeId>& nodes) {
  const auto is_lost = [](const Mentions& node) { return node.is_place_implied && !node.has_block; };
  if (std::none_of(mentions.begin(), mentions.end(), is_lost)) return false;
  constexpr auto kAnyFile = static_cast<FileId>(~0U);
  absl::flat_hash_map<std::pair<StringId, FileId>, std::optional<FunctionId>> only;
  for (const NodeId id : nodes.ids()) {
    if (!mentions[id].has_block) continue;
    const Function& function = symbols.functions()[nodes[id].function];
    for (const FileId file : {function.file, kAnyFile}) {
      std::optional<FunctionId>& entry = only.try_emplace({function.name, file}, nodes[id].function).first->second;
      if (entry != nodes[id].function) entry = std::nullopt;
    }
  }
  for (const NodeId id : nodes.ids()) {
    if (!is_lost(mentions[id])) continue;
    const Function& function = symbols.functions()[nodes[id].function];
    auto found = only.find({function.name, function.file});
    if (found == only.end()) found = only.find({function.name, kAnyFile});
    if (found != only.end()) nodes[id].function = found->second.value_or(nodes[id].function);
  }
  return true;
}

/// Recursion can be left untracked for single functions. That shows where one calls its own outermost activation, or
/// where that receives more than there is.
void forget_false_levels(Profile& profile) {
  Graph& graph = *profile.graph();
  Cost total = 0;
  for (const std::size_t row : graph.self.ids()) add_cost(total, std::max<Cost>(graph.self.costs(row).front(), 0));
  Column<Cost, NodeId> received(graph.nodes.size());
  for (const std::size_t row : graph.arcs.ids()) {
    const Arc& arc = graph.arcs[row];
    Node& callee = graph.nodes[arc.callee];
    add_cost(received[arc.callee], graph.arcs.costs(row).front());
    if (callee.level == Node::kOutermost && (arc.caller == arc.callee || received[arc.callee] > total))
      callee.level = Node::kAnyLevel;
  }
}

}  // namespace

NodeName split_node_name(std::string_view name, std::size_t start) {
  for (std::size_t at = name.find('\'', std::max<std::size_t>(start, 1)); at < name.size() - 1;
       at = name.find('\'', at + 1)) {
    // Rust's &'a and <'_>, LLVM's ::'lambda' and Python's <method 'read'> open with these.
    const bool opens_quote = contains(" <(,", name.substr(at - 1, 1)) || name.substr(0, at).ends_with("::") ||
                             (name[at - 1] == '&' && !name.substr(0, at).ends_with(" &") &&
                              !name.substr(0, at).ends_with("&&") && !contains(name.substr(0, at), "operator&"));
    if (opens_quote || name[at + 1] == '\'') continue;
    std::string_view rest = name.substr(at + 1);
    const auto level = parse_integer<std::uint32_t>(take_until(rest, '\''));
    if (level > Node::kOutermost) return {name.substr(0, at), *level, rest};
    return {name.substr(0, at), Node::kOutermost, name.substr(at + 1)};
  }
  return {name};
}

FunctionId intern_function(Symbols& symbols, const Function& function) {
  return symbols.intern_function(function, {.nameless = is_nameless(symbols.strings[function.name])});
}

void resolve_nodes(Profile& profile, const Column<Mentions, NodeId>& mentions, bool has_true_levels) {
  Graph& graph = *profile.graph();
  Column<Node, NodeId> nodes = graph.nodes;
  bool changed = rejoin_false_contexts(profile.symbols, nodes);
  changed = redirect_implied_callees(profile.symbols, mentions, nodes) || changed;
  for (const NodeId id : nodes.ids()) {
    if (mentions[id].is_any_level) nodes[id].level = Node::kAnyLevel;

    changed |= mentions[id].was_renamed;
  }
  if (changed) {
    replace_nodes(graph, nodes);
  } else {
    graph.nodes = std::move(nodes);
  }
  if (has_true_levels) return;

  const auto is_nested = [](const Node& node) { return node.level > Node::kOutermost; };
  if (std::any_of(graph.nodes.begin(), graph.nodes.end(), is_nested)) {
    forget_false_levels(profile);
  } else {
    // Without a single level, a cycle may be recursion that went untracked.
    for (Node& node : graph.nodes) node.level = Node::kAnyLevel;
  }
  infer_levels(graph, profile.symbols);
}

}  // namespace profkit::callgrind
