#pragma once

#include "formats/callgrind/node_names.h"
#include "formats/common/id_table.h"

namespace profkit::callgrind {

/// Callgrind's name compression: "(7) name" defines an id, "(7)" uses it, and a bare name needs none.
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
    NodeId node{};
  };

  struct Unnamed {
    std::uint64_t line, id;
  };

  /// `line` is the one being read.
  NameTables(Symbols& symbols, Graph& graph, const std::uint64_t& line)
      : symbols_(symbols), graph_(graph), line_(line) {}

  ObjectId object(std::string_view text);
  FileId file(std::string_view text);
  /// Returns a handle for node(). An id without a name gets a stand-in.
  std::size_t function(std::string_view text);
  /// Says how much of the next name is the function's, whatever apostrophes it has.
  void set_next_name_length(std::size_t length) { next_name_length_ = length; }
  void set_next_inline_site(std::uint32_t site) { next_inline_site_ = site; }

  /// The first id that never got a name. Nodes of those that got one late are renamed.
  std::optional<Unnamed> name_unnamed_functions();
  bool has_function_ids() const { return names_.size() > bare_names_.size(); }
  NodeId node(std::size_t function, ObjectId object, FileId file, LabelSetId labels);

  NodeId intern(const Node& node);
  Column<Mentions, NodeId>& mentions() { return mentions_; }
  /// The first object or file id that was used without a definition, or empty.
  const std::string& undefined_place() const { return undefined_place_; }

 private:
  template <typename Id>
  Id place(std::string_view text, IdTable<Id>& ids, InternTable<std::string_view, Id>& paths);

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
