#pragma once

#include <absl/container/flat_hash_map.h>
#include <elfutils/libdw.h>

#include <optional>

#include "formats/native/die_names.h"
#include "formats/native/dwarf_file.h"
#include "formats/native/symbolizer.h"

namespace profkit {

/// The lines and inlined functions at some addresses, from DWARF. Its texts live as long as it does.
class DebugInfo {
 public:
  static constexpr std::uint32_t kNone = ~0U;

  struct Function {
    Dwarf_Die entry;
    const char* linkage_name = nullptr;
    const char* file = nullptr;
    std::uint32_t first_line = 0;
    const char* folder = nullptr;  ///< That relative paths start from.
  };

  /// A function's code, or one place where it was inlined.
  struct Scope {
    std::uint32_t outer = kNone;
    std::uint32_t function = 0;
    const char* call_file = nullptr;
    std::uint32_t call_line = 0;
    const char* folder = nullptr;
  };

  struct Place {
    std::uint32_t scope = kNone;  ///< The innermost.
    const char* file = nullptr;
    std::uint32_t line = 0;
    const char* folder = nullptr;
  };

  /// The addresses are sorted, and as linked.
  DebugInfo(DwarfFile::Handles handles, std::span<const std::uint64_t> addresses);

  /// For a function without a linkage name.
  std::string qualified_name(const Function& function) { return names_.qualified_name(function.entry); }
  /// Where a function that was inlined also has code of its own, and so a symbol.
  std::optional<std::uint64_t> own_code_of(const Function& function) const;

  std::vector<Function> functions;
  std::vector<Scope> scopes;  ///< Outer ones first.
  std::vector<Place> places;  ///< For each address.

 private:
  void read_unit(Dwarf_Die& unit, Dwarf_Die& entries, const std::vector<std::uint32_t>& own);
  void find_scopes(Dwarf_Die& unit, const char* folder, bool looks_everywhere);
  bool add_scope(Dwarf_Die& entry, const char* folder, std::uint32_t& scope);

  std::uint32_t function_of(Dwarf_Die& entry, const char* folder);
  void note_own_code(Dwarf_Die& entry);

  std::span<const std::uint64_t> addresses_;
  absl::flat_hash_map<const void*, std::uint32_t> function_numbers_;  // by entry, as is the next
  absl::flat_hash_map<const void*, std::uint64_t> own_code_;
  DieNames names_;
  DwarfFile::Handles handles_;
};

/// Deals the indexes of sorted addresses into `count` parts that need different units, of about the same size in all.
std::vector<std::vector<std::uint32_t>> split_by_units(Dwarf* dwarf, std::span<const std::uint64_t> addresses,
                                                       std::size_t count);

}  // namespace profkit
