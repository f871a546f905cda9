#include "formats/native/elf_symbols.h"

#include "formats/io/input.h"
#include "formats/native/plt.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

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
  const bool is_arm = file->machine() == EM_ARM;
  GElf_Sym symbol;
  for (int index = 1; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
    const int type = GELF_ST_TYPE(symbol.st_info);
    const std::size_t section = symbol.st_shndx - std::size_t{1};
    if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) continue;
    if (section >= file->sections().size() || (file->sections()[section].header.sh_flags & SHF_EXECINSTR) == 0)
      continue;
    // The lowest bit only says that it is Thumb code.
    if (type != STT_NOTYPE && is_arm) symbol.st_value &= ~GElf_Addr{1};
    // A signal handler returns to this, so it is looked up by the byte before, as in its unwind entry.
    if (symbol.st_size == 0 && file->text_at(table->header.sh_link, symbol.st_name) == "__restore_rt")
      --symbol.st_value;
    finder.add(symbol.st_value, symbol.st_size, [&](SymbolFinder::Symbol& found) {
      const std::string_view name = file->text_at(table->header.sh_link, symbol.st_name);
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

}  // namespace

ElfSymbols::ElfSymbols(Binary& binary, std::span<const std::uint64_t> addresses) {
  SymbolFinder finder(addresses);
  if (!add_table(binary.file(), ".symtab", finder) && !add_table(binary.debug_file(), ".symtab", finder)) {
    add_table(binary.file(), ".dynsym", finder);
    embedded_ = embedded_file(*binary.file());
    add_table(embedded_.get(), ".symtab", finder);
  }
  symbols_ = std::move(finder).finish();
  for (const auto& [index, start, size, target] : plt_entries_at(*binary.file(), addresses))
    symbols_[index] = {start, size, made_names_.emplace_back(target.empty() ? ".plt" : target + "@plt")};
}

}  // namespace profkit
