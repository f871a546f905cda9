#pragma once

#include <gelf.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/common/binary_index.h"
#include "libanalysis/support/column.h"

namespace profkit {

class ElfFile {
 public:
  struct Section {
    std::string_view name;
    GElf_Shdr header;
    Elf_Scn* handle;

    bool holds(std::uint64_t address) const { return address - header.sh_addr < header.sh_size; }
    std::string_view bytes() const;
  };

  /// Null unless it is a regular file, and ELF.
  static std::unique_ptr<ElfFile> open(const std::string& path);
  static std::unique_ptr<ElfFile> from_bytes(Column<char> bytes);
  ~ElfFile() { elf_end(elf_); }

  Elf* handle() const { return elf_; }
  int machine() const;
  /// The linked address at which the program starts.
  std::uint64_t entry() const;
  bool is_x86_64() const { return machine() == EM_X86_64; }
  const std::vector<GElf_Phdr>& segments() const { return segments_; }
  std::string_view bytes() const;
  /// In hex. Empty if it has none.
  std::string build_id() const;
  const std::vector<Section>& sections() const { return sections_; }
  /// Null unless the file has its bytes.
  const Section* section(std::string_view name) const;
  /// Where the code at this offset in the file was linked.
  std::optional<std::uint64_t> address_at(std::uint64_t offset) const;

  /// The same for any way of counting. Nothing unless code is there.
  std::optional<std::uint64_t> linked_address(std::uint64_t address, AddressKind kind) const;

  /// The bytes from a linked address up to the end of its section. A debug file has none.
  std::string_view code_at(std::uint64_t address) const;

  /// From a section of strings. Empty if there is none.
  std::string_view text_at(std::size_t strings, std::size_t offset) const {
    const char* const text = elf_strptr(elf_, strings, offset);
    return text == nullptr ? "" : text;
  }

  /// Frees the memory of what was read. Views stay valid, since the system reads it again if need be.
  void release_pages() const;

  bool has_debug_info() const { return section(".debug_info") != nullptr || section(".zdebug_info") != nullptr; }

  /// A file of just the wanted DWARF sections, unpacked, or null if none is packed. libdw would unpack all of them, at
  /// a third of the speed.
  std::unique_ptr<ElfFile> unpacked(std::initializer_list<std::string_view> wanted) const;

 private:
  ElfFile(Elf* elf, Column<char> bytes);
  void restore_offsets();

  Elf* elf_;
  Column<char> bytes_;
  std::vector<Section> sections_;
  std::vector<GElf_Phdr> segments_;
};

}  // namespace profkit
