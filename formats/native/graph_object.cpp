#include "formats/native/graph_object.h"

#include "formats/native/binary_fit.h"
#include "formats/native/elf_file.h"
#include "formats/native/elf_symbols.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

template <typename Visit>
void visit_positions(const GraphObject& object, const Graph& graph, Visit visit) {
  for (const std::uint32_t row : object.self_rows) visit(graph.self[row].node, graph.self[row].position);
  for (const std::uint32_t row : object.arc_rows) visit(graph.arcs[row].caller, graph.arcs[row].site);
}

/// False if one lies outside of the binary's code.
bool collect_addresses(GraphObject& object, const Graph& graph) {
  constexpr std::uint64_t kLargestCode = std::uint64_t{4} << 30;
  std::uint64_t first = UINT64_MAX, end = 0;
  for (const GElf_Phdr& segment : object.code->file()->segments()) {
    if ((segment.p_flags & PF_X) == 0) continue;
    first = std::min(first, segment.p_vaddr);
    end = std::max(end, segment.p_vaddr + segment.p_memsz);
  }
  if (end <= first || end - first > kLargestCode) return false;

  object.addresses = AddressSet(first, end - first);
  bool is_inside = true;
  const auto add = [&](std::uint64_t address) {
    is_inside &= object.addresses.is_in_range(address);
    if (is_inside) object.addresses.add(address);
  };
  for (const auto& [function, entry] : object.functions) add(entry);
  visit_positions(object, graph, [&](NodeId /*node*/, const Position& position) { add(position.address); });
  return is_inside;
}

/// An edit can leave all code where it was, and yet move its lines.
bool has_same_lines(const GraphObject& object, const Profile& profile) {
  struct Tally {
    std::uint32_t same = 0, other = 0;
  };
  const Graph& graph = *profile.graph();
  Column<Tally, FunctionId> tallies(profile.symbols.functions().size());
  std::uint32_t elsewhere = 0;  // two functions can share their code
  visit_positions(object, graph, [&](NodeId node, const Position& position) {
    const SourceMap::Line& line = object.place_at(position.address).line;
    Tally& tally = tallies[graph.nodes[node].function];
    if (line.number == 0 || position.line == 0) return;
    if (line.number == position.line) {
      ++tally.same;
    } else if (base_name(object.map.strings[line.file]) == base_name(profile.symbols.files[position.file])) {
      ++tally.other;
    } else {
      ++elsewhere;
    }
  });
  // With the recorded build they agree throughout, but for what a recorder cannot read.
  constexpr std::uint32_t kFewInAll = 200, kFewInFunction = 4;
  Tally all;
  for (const Tally& tally : tallies) {
    if (tally.other > 1 && tally.other > tally.same / kFewInFunction) return false;
    all = {all.same + tally.same, all.other + tally.other};
  }
  return all.other + elsewhere <= all.same / kFewInAll;
}

/// Most libraries have only the start-up code of the C runtime without names. That has no sizes and no lines, and is
/// not worth reading them for.
bool has_nameless_compiled_code(const GraphObject& object, const Symbols& symbols) {
  std::vector<std::uint64_t> entries;
  for (const auto& [function, entry] : object.functions) {
    if (symbols.details(function).nameless) entries.push_back(entry);
  }
  sort_unique(entries);
  const ElfSymbols found(*object.code, entries);
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (found[index].size > 0 || found[index].name.empty()) return true;
  }
  return false;
}

}  // namespace

void read_binary(GraphObject& object, const Profile& profile, bool reads_debug_info) {
  const Symbols& symbols = profile.symbols;
  if (!object.wants_inlined && !has_nameless_compiled_code(object, symbols)) return;
  std::vector<Clue> clues;
  for (const auto& [function, entry] : object.functions)
    clues.push_back({entry, symbols.details(function).nameless ? "" : symbols.name(function), true});
  const Fit fit = fit_binary(*object.code, clues, AddressKind::linked);
  object.is_other_build = fit.kind || fit.is_contradicted;
  if (fit.kind != AddressKind::linked || !collect_addresses(object, *profile.graph())) return;
  object.map = map_source(*object.code, object.addresses.list(), reads_debug_info);
  object.fits = has_same_lines(object, profile);
  object.is_other_build = !object.fits;
}

}  // namespace profkit
