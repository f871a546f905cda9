#pragma once

#include <elfutils/libdw.h>

#include <memory>

#include "formats/native/binary.h"
#include "formats/native/elf_file.h"

namespace profkit {

/// A binary's debug information, unpacked once for any number of readers.
class DwarfFile {
 public:
  /// libdw keeps what it has read in these, so each thread needs its own.
  struct Handles {
    std::unique_ptr<Dwarf, int (*)(Dwarf*)> shared{nullptr, dwarf_end}, own{nullptr, dwarf_end};
  };

  /// One without any.
  DwarfFile() = default;
  explicit DwarfFile(Binary& binary);

  /// Of its entries, in bytes.
  std::size_t size() const;

  /// Only one thread at a time may call it.
  Handles open() const;

 private:
  const ElfFile* unpacked(const ElfFile& file);

  std::vector<std::unique_ptr<ElfFile>> kept_;
  const ElfFile* own_ = nullptr;
  const ElfFile* shared_ = nullptr;
};

}  // namespace profkit
