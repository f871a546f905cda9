#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/native/elf_file.h"

namespace profkit {

/// A stub through which a binary calls the function of another.
struct PltEntry {
  std::size_t index;  ///< Of the address that it was found for.
  std::uint64_t start, size;
  std::string target{};  ///< Mangled. Empty if it is not known.
};

/// .plt, .plt.got, .plt.sec, .plt.bnd and .iplt.
bool is_plt_section(const ElfFile::Section& section);

/// The entries that these addresses lie in. They are sorted, and as linked.
std::vector<PltEntry> plt_entries_at(const ElfFile& file, std::span<const std::uint64_t> addresses);

}  // namespace profkit
