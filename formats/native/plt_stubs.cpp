#include <absl/container/flat_hash_map.h>

#include "formats/native/binaries.h"
#include "formats/native/binary_fit.h"
#include "formats/native/plt.h"
#include "libanalysis/names/demangle.h"
#include "libanalysis/support/parallel.h"

namespace profkit {
namespace {

/// An object is loaded at a multiple of this.
constexpr std::uint64_t kLeastPageSize = 4096;

struct Stub {
  std::uint64_t address = 0;  // in the process
  std::vector<FunctionId> callees{};
};
using Stubs = std::map<FunctionId, Stub>;

/// The stubs that one object calls, and what they turn out to be.
struct StubCaller {
  ObjectId object{};
  const ElfFile* file = nullptr;
  std::vector<FunctionId> stubs{};
  std::uint64_t load_address = 0;
  std::vector<std::pair<FunctionId, std::string>> names{};
};

/// Those with a stub's place within their page.
std::vector<PltEntry> possible_entries(const StubCaller& caller, const Stubs& stubs) {
  std::vector<std::uint64_t> addresses;
  for (const ElfFile::Section& section : caller.file->sections()) {
    if (!is_plt_section(section) || section.header.sh_size > caller.file->bytes().size()) continue;
    for (const FunctionId stub : caller.stubs) {
      const std::uint64_t first =
          section.header.sh_addr + (stubs.at(stub).address - section.header.sh_addr) % kLeastPageSize;
      for (std::uint64_t address = first; section.holds(address); address += kLeastPageSize)
        addresses.push_back(address);
    }
  }
  sort_unique(addresses);
  std::vector<PltEntry> entries = plt_entries_at(*caller.file, addresses);
  std::erase_if(entries,
                [&](const PltEntry& entry) { return entry.start != addresses[entry.index] || entry.target.empty(); });
  return entries;
}

/// An entry for the function that a stub goes on to tells where the object was loaded, and shows that the binary fits.
void identify_stubs(StubCaller& caller, const Stubs& stubs, const Symbols& symbols) {
  const std::vector<PltEntry> entries = possible_entries(caller, stubs);
  std::multimap<std::uint64_t, const PltEntry*> by_place;
  for (const PltEntry& entry : entries) by_place.emplace(entry.start % kLeastPageSize, &entry);

  constexpr std::size_t kEnoughVotes = 4;
  std::map<std::uint64_t, std::size_t> votes;
  std::size_t most_votes = 0;
  for (const FunctionId id : caller.stubs) {
    const Stub& stub = stubs.at(id);
    const auto [first, end] = by_place.equal_range(stub.address % kLeastPageSize);
    for (auto candidate = first; candidate != end && most_votes < kEnoughVotes; ++candidate) {
      const PltEntry& entry = *candidate->second;
      const auto is_target = [&](FunctionId callee) { return may_be_named(entry.target, symbols.name(callee)); };
      if (std::none_of(stub.callees.begin(), stub.callees.end(), is_target)) continue;
      if (++votes[stub.address - entry.start] <= most_votes) continue;
      ++most_votes;
      caller.load_address = stub.address - entry.start;
    }
  }
  if (most_votes == 0) return;

  for (const FunctionId id : caller.stubs) {
    const std::uint64_t address = stubs.at(id).address - caller.load_address;
    const auto [first, end] = by_place.equal_range(address % kLeastPageSize);
    const auto found =
        std::find_if(first, end, [&](const auto& candidate) { return candidate.second->start == address; });
    if (found != end) caller.names.emplace_back(id, demangled(found->second->target) + "@plt");
  }
}

/// Their addresses become those within the object, as all others are.
void move_stubs(Profile& profile, const std::vector<StubCaller>& callers) {
  Symbols& symbols = profile.symbols;
  Graph& graph = *profile.graph();
  Column<FunctionId, FunctionId> replacement;
  for (const FunctionId id : symbols.functions().ids()) replacement.push_back(id);
  Column<std::uint64_t, FunctionId> shifts(replacement.size());
  for (const StubCaller& caller : callers) {
    for (const auto& [id, name] : caller.names) {
      replacement[id] = symbols.intern_function({caller.object, FileId::none, symbols.strings.intern(name)});
      symbols.set_recorded_name(replacement[id], symbols.functions()[id].name);
      shifts[id] = caller.load_address;
    }
  }
  const auto shift = [&](NodeId node, std::uint64_t& address) {
    if (address != 0) address -= shifts[graph.nodes[node].function];
  };
  for (SelfCost& row : graph.self) shift(row.node, row.position.address);
  for (Arc& arc : graph.arcs) {
    shift(arc.caller, arc.site.address);
    shift(arc.callee, arc.entry_address);
  }
  replace_functions(graph, replacement);
}

}  // namespace

void name_plt_stubs(Profile& profile, Binaries& binaries) {
  const Symbols& symbols = profile.symbols;
  const Graph& graph = *profile.graph();
  Stubs stubs;
  FunctionSet is_stub(symbols.functions().size());
  for (const Node& node : graph.nodes) {
    const FunctionId id = node.function;
    if (!symbols.details(id).nameless || symbols.functions()[id].object != ObjectId::none) continue;
    // A tool that drops the process may have mixed several, each with its own addresses.
    if (!symbols.find_label(node.labels, kProcessLabel)) continue;
    stubs[id].address = address_in_name(symbols.name(id)).value_or(0);
    is_stub[id] = true;
  }
  if (stubs.empty()) return;

  std::map<ObjectId, std::vector<FunctionId>> stubs_called_by;
  for (const Arc& arc : graph.arcs) {
    const FunctionId caller = graph.nodes[arc.caller].function;
    const FunctionId callee = graph.nodes[arc.callee].function;
    if (is_stub[caller]) stubs[caller].callees.push_back(callee);
    if (is_stub[callee]) stubs_called_by[symbols.functions()[caller].object].push_back(callee);
  }
  for (auto& [id, stub] : stubs) sort_unique(stub.callees);
  std::vector<StubCaller> callers;
  for (auto& [object, called] : stubs_called_by) {
    if (!binaries.has_binary(symbols.objects[object])) continue;
    sort_unique(called);
    callers.push_back({object, binaries.code(symbols.objects[object]).file(), std::move(called)});
  }
  for_each_index(callers.size(), [&](std::size_t index) {
    identify_stubs(callers[index], stubs, symbols);
    callers[index].file->release_pages();
  });
  if (!callers.empty()) move_stubs(profile, callers);
}

}  // namespace profkit
