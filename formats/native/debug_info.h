#pragma once

#include <elfutils/libdw.h>

#include "formats/native/elf_file.h"
#include "formats/native/symbolizer.h"

namespace profkit {

/// The lines and inlined functions at some addresses, from DWARF. Its texts live as long as it does.
class DebugInfo {
 public:
  static constexpr std::uint32_t kNone = ~0U;

  /// A function, or one place where it was inlined.
  struct Scope {
    std::uint32_t outer = kNone;
    const char* name = nullptr;  ///< Mangled, if it has such a name.
    const char* file = nullptr;
    const char* call_file = nullptr;
    std::uint32_t first_line = 0, call_line = 0;
    const char* folder = nullptr;  ///< That relative paths start from.
  };
  struct Place {
    std::uint32_t scope = kNone;  ///< The innermost.
    const char* file = nullptr;
    std::uint32_t line = 0;
    const char* folder = nullptr;
  };

  /// The addresses are sorted, and as linked.
  DebugInfo(Binary& binary, std::span<const std::uint64_t> addresses);

  std::vector<Scope> scopes;
  std::vector<Place> places;  ///< For each address.

 private:
  using Handle = std::unique_ptr<Dwarf, int (*)(Dwarf*)>;

  Handle open(const ElfFile& file);
  /// The indexes of the addresses in its code.
  std::vector<std::uint32_t> addresses_in(Dwarf_Die& entry) const;
  void read_unit(Dwarf_Die& unit, Dwarf_Die& entries, const std::vector<std::uint32_t>& own);
  void find_scopes(Dwarf_Die& unit, const char* folder, bool looks_everywhere);
  bool add_scope(Dwarf_Die& entry, const char* folder, std::uint32_t& scope);

  std::span<const std::uint64_t> addresses_;
  std::vector<std::unique_ptr<ElfFile>> files_;
  Handle shared_{nullptr, dwarf_end};
  Handle dwarf_{nullptr, dwarf_end};
};

}  // namespace profkit
