#include "formats/native/elf_symbols.h"

#include <fmt/format.h>

#include <cstring>
#include <map>

#include "formats/io/input.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

std::string_view name_in(const ElfFile& file, std::size_t strings, const GElf_Sym& symbol) {
  const char* name = elf_strptr(file.handle(), strings, symbol.st_name);
  return name == nullptr ? "" : name;
}

/// Of a function's aliases, the one that programs call: "free" before "__libc_free" and "cfree@GLIBC_2.2.5".
int rank_of(std::string_view name, const GElf_Sym& symbol) {
  const int underscores =
      name.starts_with("_Z") ? 0 : static_cast<int>(std::min<std::size_t>(name.find_first_not_of('_'), 7));
  const bool is_current = !contains(name, "@") || contains(name, "@@");
  const int binding = GELF_ST_BIND(symbol.st_info) == STB_GLOBAL ? 2 : GELF_ST_BIND(symbol.st_info) == STB_WEAK ? 1 : 0;
  return (is_current ? 64 : 0) + (binding > 0 ? 32 : 0) + (7 - underscores) * 4 + binding;
}

bool add_table(const ElfFile* file, std::string_view table_name, SymbolFinder& finder) {
  const ElfFile::Section* table = file == nullptr ? nullptr : file->section(table_name);
  if (table == nullptr) return false;
  Elf_Data* data = elf_getdata(table->handle, nullptr);
  GElf_Sym symbol;
  for (int index = 1; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
    const int type = GELF_ST_TYPE(symbol.st_info);
    const std::size_t section = symbol.st_shndx - std::size_t{1};
    if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) continue;
    if (section >= file->sections().size() || (file->sections()[section].header.sh_flags & SHF_EXECINSTR) == 0)
      continue;
    // A signal handler returns to this, so it is looked up by the byte before, as in its unwind entry.
    if (symbol.st_size == 0 && name_in(*file, table->header.sh_link, symbol) == "__restore_rt") --symbol.st_value;
    finder.add(symbol.st_value, symbol.st_size, [&](SymbolFinder::Symbol& found) {
      const std::string_view name = name_in(*file, table->header.sh_link, symbol);
      if (name.starts_with('$')) return;  // Arm's marks for code and data
      found.name = name.substr(0, name.find('@'));
      found.rank = rank_of(name, symbol);
    });
  }
  return true;
}

/// Fedora keeps the symbols that it strips in a small compressed file within.
std::unique_ptr<ElfFile> embedded_file(const ElfFile& file) {
  const ElfFile::Section* packed = file.section(".gnu_debugdata");
  if (packed == nullptr) return nullptr;
  Column<char> bytes;
  try {
    Input input = Input::from_bytes("", std::string(packed->bytes()));
    while (input.read(bytes, 1 << 20) > 0 && bytes.size() < 1 << 28) continue;
  } catch (const Error&) {
    return nullptr;
  }
  return ElfFile::from_bytes(std::move(bytes));
}

/// Names the slots of the global offset table that are among the keys.
void name_slots(const ElfFile& file, std::map<std::uint64_t, std::string>& slots) {
  for (const ElfFile::Section& section : file.sections()) {
    const std::size_t table = section.header.sh_link - std::size_t{1};
    if (section.header.sh_type != SHT_RELA || table >= file.sections().size()) continue;
    Elf_Data* data = elf_getdata(section.handle, nullptr);
    GElf_Rela relocation;
    // The slots of functions come last, after the many relative relocations.
    for (auto index = static_cast<int>(section.header.sh_size / sizeof(Elf64_Rela));
         gelf_getrela(data, --index, &relocation) != nullptr;) {
      if (GELF_R_TYPE(relocation.r_info) == R_X86_64_RELATIVE) break;
      const auto slot = slots.find(relocation.r_offset);
      GElf_Sym symbol;
      if (slot == slots.end() || gelf_getsym(elf_getdata(file.sections()[table].handle, nullptr),
                                             static_cast<int>(GELF_R_SYM(relocation.r_info)), &symbol) == nullptr)
        continue;
      slot->second = symbol.st_name == 0 ? fmt::format("*ABS*+{:#x}", relocation.r_addend)
                                         : name_in(file, file.sections()[table].header.sh_link, symbol);
    }
  }
}

}  // namespace

ElfSymbols::ElfSymbols(Binary& binary, std::span<const std::uint64_t> addresses) {
  SymbolFinder finder(addresses);
  if (!add_table(binary.file(), ".symtab", finder) && !add_table(binary.debug_file(), ".symtab", finder)) {
    add_table(binary.file(), ".dynsym", finder);
    embedded_ = embedded_file(*binary.file());
    add_table(embedded_.get(), ".symtab", finder);
  }
  symbols_ = std::move(finder).finish();
  name_plt_entries(*binary.file(), addresses);
}

void ElfSymbols::name_plt_entries(const ElfFile& file, std::span<const std::uint64_t> addresses) {
  std::map<std::uint64_t, std::string> slots;
  std::vector<std::pair<std::size_t, std::uint64_t>> entries;
  for (const ElfFile::Section& section : file.sections()) {
    if (!section.name.starts_with(".plt")) continue;
    const std::uint64_t size = section.header.sh_entsize == 8 ? 8 : 16;
    for (auto at = std::lower_bound(addresses.begin(), addresses.end(), section.header.sh_addr);
         at != addresses.end() && section.holds(*at); ++at) {
      const auto index = static_cast<std::size_t>(at - addresses.begin());
      const std::uint64_t offset = (*at - section.header.sh_addr) / size * size;
      symbols_[index] = {section.header.sh_addr + offset, size, ".plt"};
      // An entry jumps through its slot: jmp *DISTANCE(%rip).
      const std::string_view code = section.bytes().substr(std::min<std::size_t>(offset, section.bytes().size()), size);
      const std::size_t jump = code.find("\xff\x25");
      std::int32_t distance = 0;
      if (!file.is_x86_64() || jump == std::string_view::npos || jump + 6 > code.size()) continue;
      std::memcpy(&distance, code.data() + jump + 2, sizeof(distance));
      entries.emplace_back(index,
                           symbols_[index].start + jump + 6 + static_cast<std::uint64_t>(std::int64_t{distance}));
      slots.try_emplace(entries.back().second);
    }
  }
  if (!slots.empty()) name_slots(file, slots);
  for (const auto& [index, slot] : entries) {
    if (!slots[slot].empty()) symbols_[index].name = made_names_.emplace_back(slots[slot] + "@plt");
  }
}

}  // namespace profkit
