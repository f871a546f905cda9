#include "formats/native/listing.h"

#include <fmt/format.h>

#include <map>

#include "formats/native/elf_symbols.h"
#include "formats/native/unwind_table.h"
#include "libanalysis/names/demangle.h"
#include "libanalysis/names/short_names.h"

namespace profkit {
namespace {

/// The end of each function by its start. That of a stripped one is a little after its last address.
std::map<std::uint64_t, std::uint64_t> ranges_around(Binary& binary, std::span<const std::uint64_t> addresses) {
  std::map<std::uint64_t, std::uint64_t> ends;
  const ElfSymbols symbols(binary, addresses);
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    const SymbolFinder::Symbol& symbol = symbols[index];
    const std::uint64_t address = addresses[index];
    const std::uint64_t start =
        symbol.size > 0 ? symbol.start : binary.unwind_table().function_start(address).value_or(address);
    ends[start] = std::max({ends[start], start + symbol.size, address + 1});
  }
  return ends;
}

void name_targets(Binary& binary, const std::map<std::uint64_t, std::uint64_t>& ranges,
                  std::vector<Instruction>& instructions) {
  const auto leads_away = [&](const Instruction& own) {
    const auto& [start, end] = *std::prev(ranges.upper_bound(own.address));
    return own.target && (own.is_call || *own.target < start || *own.target >= end);
  };
  std::vector<std::uint64_t> targets;
  for (const Instruction& own : instructions) {
    if (leads_away(own)) targets.push_back(own.target.value_or(0));
  }
  sort_unique(targets);
  const ElfSymbols symbols(binary, targets);
  for (Instruction& own : instructions) {
    const std::string_view name = leads_away(own) ? symbols[index_in(targets, own.target.value_or(0))].name : "";
    if (!name.empty()) own.text += fmt::format(" <{}>", bare_name(demangled(name)));
  }
}

}  // namespace

Listing list_functions_at(Binary& binary, std::span<const std::uint64_t> addresses,
                          std::span<const std::uint64_t> known_starts) {
  Listing listing;
  const std::map<std::uint64_t, std::uint64_t> ranges = ranges_around(binary, addresses);
  std::uint64_t reached = 0;
  for (const auto& [start, end] : ranges) {
    for (Instruction& own : disassemble(*binary.file(), std::max(start, reached), end, known_starts)) {
      reached = own.address + own.size;
      listing.instructions.push_back(std::move(own));
    }
  }
  name_targets(binary, ranges, listing.instructions);
  std::vector<std::uint64_t> starts;
  for (const Instruction& own : listing.instructions) starts.push_back(own.address);
  listing.locations = symbolize(binary, starts, true, AddressKind::linked);
  return listing;
}

}  // namespace profkit
