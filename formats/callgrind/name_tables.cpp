#include "formats/callgrind/name_tables.h"

#include <fmt/format.h>

#include <utility>

#include "libanalysis/names/demangle.h"
#include "libanalysis/support/text.h"

namespace profkit::callgrind {
namespace {

/// Removes and returns the id in front of a name.
std::optional<std::uint64_t> take_id(std::string_view& text) {
  constexpr std::size_t kMostDigits = 19;
  if (!text.starts_with('(')) return std::nullopt;
  std::uint64_t id = 0;
  std::size_t end = 1;
  for (; end < text.size() && end <= kMostDigits && is_digit(text[end]); ++end) {
    id = id * 10 + static_cast<std::uint64_t>(text[end] - '0');
  }
  if (end == 1 || end == text.size() || text[end] != ')') return std::nullopt;
  text = trim_front(text.substr(end + 1));
  return id;
}

}  // namespace

template <typename Id>
Id NameTables::place(std::string_view text, IdTable<Id>& ids, InternTable<std::string_view, Id>& paths) {
  const std::optional<std::uint64_t> id = take_id(text);
  if (id && text.empty()) {
    std::optional<Id>& known = ids[*id];
    if (!known && undefined_place_.empty()) undefined_place_ = fmt::format("({})", *id);
    return known ? *known : known.emplace(Id::none);
  }
  const Id path = text == kUnknownName ? Id::none : paths.intern(text);
  if (id) ids[*id] = path;
  return path;
}

ObjectId NameTables::object(std::string_view text) { return place(text, objects_, symbols_.objects); }
FileId NameTables::file(std::string_view text) { return place(text, files_, symbols_.files); }

std::size_t NameTables::function(std::string_view text) {
  const std::optional<std::uint64_t> id = take_id(text);
  if (id && text.empty()) {
    std::optional<std::uint32_t>& row = functions_[*id];
    if (row) return *row;
    const StringId stand_in = symbols_.strings.intern(fmt::format("[function {}]", *id));
    stand_ins_[stand_in] = {line_, *id};
    return row.emplace(static_cast<std::uint32_t>(names_.push_back({stand_in})));
  }

  const NodeName parts = split_node_name(or_unknown(text), std::exchange(next_name_length_, 0));
  const FunctionName name{intern_readable_name(symbols_, parts.function),
                          parts.context.empty() ? StringId::none : symbols_.strings.intern(parts.context), parts.level,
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

NodeId NameTables::node(std::size_t function, ObjectId object, FileId file, LabelSetId labels) {
  FunctionName& name = names_[function];
  if (name.has_node && name.object == object && name.file == file && nodes_[name.node].labels == labels) {
    return name.node;
  }
  name.has_node = true;
  name.object = object;
  name.file = file;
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
