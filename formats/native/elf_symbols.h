#pragma once

#include <deque>

#include "formats/native/binary.h"
#include "formats/native/elf_file.h"
#include "formats/native/symbol_finder.h"

namespace profkit {

/// The symbols at some addresses, from all tables of a binary, and the names of its PLT entries.
class ElfSymbols {
 public:
  /// The binary has a file. The addresses are sorted, and as linked.
  ElfSymbols(Binary& binary, std::span<const std::uint64_t> addresses);

  const SymbolFinder::Symbol& operator[](std::size_t index) const { return symbols_[index]; }

 private:
  std::vector<SymbolFinder::Symbol> symbols_;
  std::unique_ptr<ElfFile> embedded_;
  std::deque<std::string> made_names_;
};

}  // namespace profkit
