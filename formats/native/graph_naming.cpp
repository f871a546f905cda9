#include <absl/container/flat_hash_map.h>

#include "formats/common/inlined_calls.h"
#include "formats/native/binaries.h"
#include "formats/native/elf_file.h"
#include "formats/native/graph_object.h"
#include "libanalysis/attribution/merge_inlined.h"
#include "libanalysis/support/parallel.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

/// Puts what a binary says into the graph.
class ObjectNamer {
 public:
  ObjectNamer(Profile& profile, const GraphObject& object, InlinedCalls& inlined)
      : symbols_(profile.symbols),
        graph_(*profile.graph()),
        object_(object),
        map_(object.map),
        inlined_(inlined),
        files_(map_.strings.size()),
        functions_(map_.functions.size()),
        last_uses_(map_.calls.size()) {
    // A file keeps the recorder's spelling, so that patterns and comparisons work with and without the binary.
    for (const std::uint32_t row : object.self_rows) {
      const Position& recorded = graph_.self[row].position;
      const SourceMap::Line& line = object.place_at(recorded.address).line;
      if (files_[line.file] != FileId::none || recorded.line == 0 || recorded.line != line.number) continue;
      if (base_name(symbols_.files[recorded.file]) == base_name(map_.strings[line.file]))
        files_[line.file] = recorded.file;
    }
  }

  /// A function keeps the name that the recorder gave it.
  void name_functions(Column<FunctionId, FunctionId>& replacement) {
    for (const auto& [id, entry] : object_.functions) {
      const SourceMap::Function& found = map_.functions[object_.place_at(entry).function];
      const bool is_nameless_here = symbols_.details(id).nameless;
      if (is_nameless_here && found.name != StringId::none && !is_nameless(map_.strings[found.name])) {
        replacement[id] = function_for(found, map_.strings[found.name]);
        symbols_.set_recorded_name(replacement[id], symbols_.functions()[id].name);
      } else if (!is_nameless_here && object_.wants_inlined && found.file != StringId::none) {
        replacement[id] = function_for(found, symbols_.name(id));
      }
    }
  }

  void move_rows() {
    for (const std::uint32_t row : object_.self_rows) move(graph_.self[row].node, graph_.self[row].position);
    for (const std::uint32_t row : object_.arc_rows) move(graph_.arcs[row].caller, graph_.arcs[row].site);
  }

 private:
  /// The node that a call of the map last stood for.
  struct Use {
    std::optional<NodeId> host;
    NodeId node{};
  };

  FileId file_for(StringId path) {
    if (files_[path] == FileId::none) files_[path] = symbols_.files.intern(map_.strings[path]);
    return files_[path];
  }

  FunctionId function_for(const SourceMap::Function& found, std::string_view name) {
    const FunctionDetails details{symbols_.strings.intern(map_.strings[found.linkage_name]), found.first_line};
    return symbols_.intern_function({object_.id, file_for(found.file), symbols_.strings.intern(or_unknown(name))},
                                    details);
  }

  void move(NodeId& node, Position& position) {
    const SourceMap::Place& place = object_.place_at(position.address);
    if (place.line.file != StringId::none) position = {file_for(place.line.file), place.line.number, position.address};
    if (place.call != SourceMap::kNone && object_.wants_inlined) node = node_for(place.call, node);
  }

  NodeId node_for(std::uint32_t innermost, NodeId host) {
    std::uint32_t call = innermost;
    for (; call != SourceMap::kNone && last_uses_[call].host != host; call = map_.calls[call].outer)
      missing_.push_back(call);
    NodeId node = call == SourceMap::kNone ? host : last_uses_[call].node;
    for (; !missing_.empty(); missing_.pop_back()) {
      node = callee_of(node, map_.calls[missing_.back()]);
      last_uses_[missing_.back()] = {host, node};
    }
    return node;
  }

  NodeId callee_of(NodeId caller, const SourceMap::Call& call) {
    const SourceMap::Function& found = map_.functions[call.function];
    std::optional<FunctionId>& function = functions_[call.function];
    if (!function) function = function_for(found, map_.strings[found.name]);
    const auto [known, is_new] = callees_.try_emplace({caller, *function, call.line.file, call.line.number});
    if (!is_new) return known->second;

    const Node outer = graph_.nodes[caller];
    const Position site{file_for(call.line.file), call.line.number};
    known->second = graph_.nodes.push_back({.function = *function,
                                            .labels = outer.labels,
                                            .inline_site = inlined_.site_of(outer, symbols_.name(*function), site)});
    inlined_.add(caller, known->second, site);
    return known->second;
  }

  Symbols& symbols_;
  Graph& graph_;
  const GraphObject& object_;
  const SourceMap& map_;
  InlinedCalls& inlined_;
  Column<FileId, StringId> files_;
  Column<std::optional<FunctionId>> functions_;
  Column<Use> last_uses_;
  std::vector<std::uint32_t> missing_;
  absl::flat_hash_map<std::tuple<NodeId, FunctionId, StringId, std::uint32_t>, NodeId> callees_;
};

class GraphNamer {
 public:
  GraphNamer(Profile& profile, Binaries& binaries)
      : profile_(profile), symbols_(profile.symbols), graph_(*profile.graph()), binaries_(binaries) {}

  std::vector<std::string> run() && {
    find_objects();
    if (objects_.empty()) return {};
    find_entries();
    find_rows();
    std::vector<GraphObject*> largest_first;
    for (GraphObject& object : objects_) largest_first.push_back(&object);
    std::stable_sort(largest_first.begin(), largest_first.end(), [](const GraphObject* a, const GraphObject* b) {
      return a->self_rows.size() > b->self_rows.size();
    });
    for_each_index(objects_.size(), [&](std::size_t index) {
      read_binary(*largest_first[index], profile_, binaries_.options().inlines);
    });

    std::vector<std::string> misfits;
    for (const GraphObject& object : objects_) {
      if (object.is_other_build) misfits.push_back(object.code->path());
    }
    if (std::any_of(objects_.begin(), objects_.end(), std::mem_fn(&GraphObject::fits))) rewrite();
    return misfits;
  }

 private:
  GraphObject* object_of(FunctionId function) {
    const std::optional<std::size_t> number = numbers_[symbols_.functions()[function].object];
    return number ? &objects_[*number] : nullptr;
  }

  /// The recorder has used the dynamic symbols already.
  static bool has_more_symbols(Code& code) {
    return code.file()->section(".symtab") != nullptr || code.file()->section(".gnu_debugdata") != nullptr ||
           code.debug_file() != code.file();
  }

  void find_objects() {
    Column<bool, ObjectId> has_nameless(symbols_.objects.size());
    for (const FunctionId id : symbols_.functions().ids())
      has_nameless[symbols_.functions()[id].object] |= symbols_.details(id).nameless;
    for (const ObjectId id : symbols_.objects.ids()) {
      const std::string_view path = symbols_.objects[id];
      const bool wants_inlined = binaries_.was_offered(path);
      const bool wants_names = has_nameless[id] && binaries_.has_binary(path) && has_more_symbols(binaries_.code(path));
      if (!wants_inlined && !wants_names) {
        if (has_nameless[id] && binaries_.has_binary(path)) binaries_.code(path).file()->release_pages();
        continue;
      }
      numbers_[id] = objects_.size();
      objects_.push_back({id, &binaries_.code(path), wants_inlined});
    }
  }

  /// After a longjmp or an exception, a call can seem to enter a function in its middle.
  void find_entries() {
    Column<std::uint64_t, FunctionId> entries(symbols_.functions().size(), UINT64_MAX);
    for (const Arc& arc : graph_.arcs) {
      std::uint64_t& entry = entries[graph_.nodes[arc.callee].function];
      if (arc.entry_address != 0) entry = std::min(entry, arc.entry_address);
    }
    const FunctionSet used = profile_.used_functions();
    for (const FunctionId id : entries.ids()) {
      GraphObject* const object = object_of(id);
      if (object == nullptr || !used[id]) continue;
      const std::uint64_t entry = address_in_name(symbols_.name(id)).value_or(entries[id]);
      if (entry != UINT64_MAX) object->functions.emplace_back(id, entry);
    }
  }

  void find_rows() {
    Column<GraphObject*, NodeId> owners;
    for (const Node& node : graph_.nodes) {
      GraphObject* const object = object_of(node.function);
      owners.push_back(object != nullptr && object->wants_inlined ? object : nullptr);
    }
    for (std::uint32_t row = 0; row < graph_.self.size(); ++row) {
      const SelfCost& self = graph_.self[row];
      if (owners[self.node] != nullptr && self.position.address != 0) owners[self.node]->self_rows.push_back(row);
    }
    for (std::uint32_t row = 0; row < graph_.arcs.size(); ++row) {
      const Arc& arc = graph_.arcs[row];
      if (owners[arc.caller] != nullptr && arc.site.address != 0) owners[arc.caller]->arc_rows.push_back(row);
    }
  }

  /// A recorder's own inlined frames give way to whole chains.
  void drop_recorded_inlined_nodes() {
    NodeSet dropped;
    for (const Node& node : graph_.nodes) {
      const GraphObject* const object = object_of(node.function);
      dropped.push_back(object != nullptr && object->fits && object->wants_inlined && node.is_inlined());
    }
    if (!has_any(dropped)) return;
    for (const Arc& arc : graph_.arcs) graph_.nodes[arc.caller].has_guessed_lines &= !dropped[arc.callee];
    merge_hidden_inlined(graph_, dropped);
    replace_nodes(graph_, graph_.nodes);
    for (GraphObject& object : objects_) object.self_rows = object.arc_rows = {};
    find_rows();
  }

  void rewrite() {
    drop_recorded_inlined_nodes();
    InlinedCalls inlined(symbols_);
    Column<FunctionId, FunctionId> replacement;
    for (const FunctionId id : symbols_.functions().ids()) replacement.push_back(id);
    for (const GraphObject& object : objects_) {
      if (!object.fits) continue;
      ObjectNamer namer(profile_, object, inlined);
      namer.name_functions(replacement);
      namer.move_rows();
      const StringId build_id = symbols_.strings.intern(object.code->file()->build_id());
      symbols_.mappings.intern({.object = object.id, .build_id = build_id, .limit = UINT64_MAX, .has_functions = true});
    }
    if (!binaries_.options().detail.positions) drop_positions();
    inlined.add_arcs(graph_);
    replace_functions(graph_, replacement);
    if (!inlined.empty()) set_inlined_levels(profile_);
  }

  void drop_positions() {
    CostTable<SelfCost> sums(graph_.self.width());
    Column<std::optional<std::uint32_t>, NodeId> row_of_node(graph_.nodes.size());
    for (const std::size_t row : graph_.self.ids()) {
      const SelfCost& self = graph_.self[row];
      if (self.estimated || self.divided) {
        sums.add(self, graph_.self.costs(row));
        continue;
      }
      std::optional<std::uint32_t>& sum = row_of_node[self.node];
      if (!sum) {
        sum = static_cast<std::uint32_t>(sums.size());
        sums.add({self.node});
      }
      add_costs(sums.costs(*sum), graph_.self.costs(row));
    }
    graph_.self = std::move(sums);
  }

  Profile& profile_;
  Symbols& symbols_;
  Graph& graph_;
  Binaries& binaries_;
  std::vector<GraphObject> objects_;
  Column<std::optional<std::size_t>, ObjectId> numbers_{symbols_.objects.size()};
};

}  // namespace

std::vector<std::string> name_graph_addresses(Profile& profile, Binaries& binaries) {
  return GraphNamer(profile, binaries).run();
}

}  // namespace profkit
