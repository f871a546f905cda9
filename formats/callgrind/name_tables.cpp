#include "formats/callgrind/name_tables.h"

#include <fmt/format.h>

#include <utility>

#include "libanalysis/names/demangle.h"
#include "libanalysis/support/text.h"

namespace profkit::callgrind {

void Name::split(std::size_t start) {
  const NodeName parts = split_node_name(or_unknown(text), start);
  function = HashedText(parts.function);
  level = parts.level;
  context = HashedText(parts.context);
}

void NameTables::prefetch_functions(std::span<const std::uint32_t> ids) const {
  for (const std::uint32_t id : ids) {
    if (const std::uint32_t* const row = functions_.find(id)) __builtin_prefetch(&names_[*row].has_node);
  }
}

std::size_t NameTables::define_function(Name spelling) {
  const std::optional<std::uint64_t> id = spelling.id;
  if (id && spelling.text.empty()) {
    if (const std::uint32_t* const known = functions_.find(*id)) return *known;
    const StringId stand_in = symbols_.strings.intern(fmt::format("[function {}]", *id));
    stand_ins_[stand_in] = {line_, *id};
    return functions_[*id].emplace(static_cast<std::uint32_t>(names_.push_back({stand_in})));
  }

  if (next_name_length_ > 0 || spelling.text.empty()) spelling.split(std::exchange(next_name_length_, 0));
  const FunctionName name{
      intern_readable_name(symbols_, spelling.function),
      spelling.context.row.empty() ? StringId::none : symbols_.strings.intern_hashed(spelling.context), spelling.level,
      std::exchange(next_inline_site_, 0)};
  const auto next = static_cast<std::uint32_t>(names_.size());
  const std::uint32_t row = id ? functions_[*id].value_or(next)
                               : bare_names_.try_emplace({name.name, name.context, name.level}, next).first->second;
  if (row == next) {
    names_.push_back(name);
    if (id) functions_[*id] = row;
  } else if (id) {
    names_[row] = name;
  }
  return row;
}

std::optional<NameTables::Unnamed> NameTables::name_unnamed_functions() {
  std::optional<Unnamed> first;
  if (stand_ins_.empty()) return first;
  for (const NodeId id : graph_.nodes.ids()) {
    Node& node = graph_.nodes[id];
    Function function = symbols_.functions()[node.function];
    const auto stand_in = stand_ins_.find(function.name);
    if (stand_in == stand_ins_.end()) continue;
    const FunctionName& name = names_[functions_[stand_in->second.id].value_or(0)];
    if (name.name == function.name && !first) first = stand_in->second;
    function.name = name.name;
    node = {intern_function(symbols_, function), name.level, name.context, node.labels};
    mentions_[id].was_renamed = true;
  }
  return first;
}

NodeId NameTables::find_node(std::size_t function, ObjectId object, FileId file, LabelSetId labels) {
  FunctionName& name = names_[function];
  name.has_node = true;
  name.object = object;
  name.file = file;
  name.labels = labels;
  Node wanted{.function = intern_function(symbols_, {object, file, name.name}),
              .level = name.level,
              .context = name.context,
              .labels = labels,
              .inline_site = name.inline_site};
  name.node = intern(wanted);
  if (name.context == StringId::none) return name.node;
  names_of_nodes_.resize(graph_.nodes.size(), static_cast<std::uint32_t>(function));
  if (names_of_nodes_[name.node] == function) return name.node;
  // Contexts of namesakes read the same. Only their ids tell them apart.
  wanted.context = symbols_.strings.intern(fmt::format("{}'#{}", symbols_.strings[name.context], function));
  return name.node = intern(wanted);
}

NodeId NameTables::intern(const Node& node) {
  const NodeId id = nodes_.intern(node);
  if (row_of(id) == graph_.nodes.size()) {
    graph_.nodes.push_back(node);
    mentions_.push_back({});
  }
  return id;
}

}  // namespace profkit::callgrind
