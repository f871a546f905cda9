#pragma once

#include "formats/callgrind/node_names.h"
#include "formats/common/id_table.h"

namespace profkit::callgrind {

/// Callgrind's name compression: "(7) name" defines an id, "(7)" uses it, and a bare name needs none.
struct Name {
  /// For a function's name, with split_node_name().
  void split(std::size_t start = 0);

  std::string_view text{};
  std::optional<std::uint64_t> id{};
  std::uint32_t level = Node::kOutermost;
  HashedText function{};
  HashedText context{};
};

/// Most lines have only an id, and need no Name.
struct NameUse {
  std::uint64_t id = 0;
  const Name* name = nullptr;

  Name in_full() const { return name != nullptr ? *name : Name{.id = id}; }
};

/// What the ids and names of a file stand for.
class NameTables {
 public:
  struct FunctionName {
    StringId name{};
    StringId context{};
    std::uint32_t level = Node::kOutermost;
    std::uint32_t inline_site = 0;
    // The node that it meant last time, which spares two hash lookups on nearly every mention.
    bool has_node = false;
    ObjectId object{};
    FileId file{};
    LabelSetId labels{};
    NodeId node{};
  };

  struct Unnamed {
    std::uint64_t line, id;
  };

  /// `line` is the one being read.
  NameTables(Symbols& symbols, Graph& graph, const std::uint64_t& line)
      : symbols_(symbols), graph_(graph), line_(line) {}

  ObjectId object(NameUse use) {
    const ObjectId* const known = find(use, objects_);
    return known != nullptr ? *known : define_place(use.in_full(), objects_, symbols_.objects);
  }
  FileId file(NameUse use) {
    const FileId* const known = find(use, files_);
    return known != nullptr ? *known : define_place(use.in_full(), files_, symbols_.files);
  }
  /// Returns a handle for node(). An id without a name gets a stand-in.
  std::size_t function(NameUse use) {
    const std::uint32_t* const known = find(use, functions_);
    return known != nullptr ? *known : define_function(use.in_full());
  }
  /// Brings them into the cache all at once. One by one, each would be waited for twice.
  void prefetch_functions(std::span<const std::uint32_t> ids) const;
  bool is_inlined(std::size_t function) const { return names_[function].inline_site != 0; }
  /// Says how much of the next name is the function's, whatever apostrophes it has.
  void set_next_name_length(std::size_t length) { next_name_length_ = length; }
  void set_next_inline_site(std::uint32_t site) { next_inline_site_ = site; }

  /// The first id that never got a name. Nodes of those that got one late are renamed.
  std::optional<Unnamed> name_unnamed_functions();
  bool has_function_ids() const { return names_.size() > bare_names_.size(); }
  NodeId node(std::size_t function, ObjectId object, FileId file, LabelSetId labels) {
    const FunctionName& name = names_[function];
    const bool is_same = name.has_node && name.object == object && name.file == file && name.labels == labels;
    return is_same ? name.node : find_node(function, object, file, labels);
  }

  NodeId intern(const Node& node);
  Column<Mentions, NodeId>& mentions() { return mentions_; }
  /// The first object or file id that was used without a definition, or empty.
  const std::string& undefined_place() const { return undefined_place_; }

 private:
  template <typename Value>
  static const Value* find(NameUse use, const IdTable<Value>& ids) {
    return use.name == nullptr ? ids.find(use.id) : nullptr;
  }

  template <typename Id>
  [[gnu::noinline]] Id define_place(const Name& name, IdTable<Id>& ids, InternTable<std::string_view, Id>& paths) {
    if (name.id && name.text.empty()) {
      if (const Id* const known = ids.find(*name.id)) return *known;
      if (undefined_place_.empty()) undefined_place_ = '(' + std::to_string(*name.id) + ')';
    }
    const Id path = name.text == kUnknownName ? Id::none : paths.intern(name.text);
    if (name.id) ids[*name.id] = path;
    return path;
  }
  std::size_t define_function(Name spelling);
  NodeId find_node(std::size_t function, ObjectId object, FileId file, LabelSetId labels);

  Symbols& symbols_;
  Graph& graph_;
  const std::uint64_t& line_;
  IdTable<ObjectId> objects_;
  IdTable<FileId> files_;
  IdTable<std::uint32_t> functions_;
  Column<FunctionName> names_;
  absl::flat_hash_map<std::tuple<StringId, StringId, std::uint32_t>, std::uint32_t> bare_names_;
  InternTable<Node, NodeId> nodes_;
  Column<Mentions, NodeId> mentions_;
  Column<std::uint32_t, NodeId> names_of_nodes_;
  std::string undefined_place_;
  std::size_t next_name_length_ = 0;
  std::uint32_t next_inline_site_ = 0;
  absl::flat_hash_map<StringId, Unnamed> stand_ins_;
};

}  // namespace profkit::callgrind
