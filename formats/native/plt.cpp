#include "formats/native/plt.h"

#include <fmt/format.h>

#include <cstring>
#include <map>

namespace profkit {
namespace {

template <typename Word>
Word word_at(std::string_view code, std::size_t at) {
  Word word = 0;
  std::memcpy(&word, code.data() + at, sizeof(word));
  return word;
}

/// [endbr64] [mov $INDEX,%r11d] [bnd] jmp *DISTANCE(%rip)
std::optional<std::uint64_t> slot_on_x86_64(std::string_view code, std::uint64_t start) {
  constexpr std::size_t kMoveSize = 6, kJumpSize = 6;
  std::size_t at = code.starts_with("\xf3\x0f\x1e\xfa") ? 4 : 0;
  if (code.substr(at).starts_with("\x41\xbb")) at += kMoveSize;
  if (at < code.size() && code[at] == '\xf2') ++at;
  if (at + kJumpSize > code.size() || !code.substr(at).starts_with("\xff\x25")) return std::nullopt;
  return start + at + kJumpSize + static_cast<std::uint64_t>(std::int64_t{word_at<std::int32_t>(code, at + 2)});
}

bool is_adrp_x16(std::uint32_t word) { return (word & 0x9f00001f) == 0x90000010; }

/// [bti c] adrp x16, PAGE; ldr x17, [x16, OFFSET]
std::optional<std::uint64_t> slot_on_aarch64(std::string_view code, std::uint64_t start) {
  constexpr std::size_t kWord = 4;
  constexpr int kPageBits = 12, kUnusedBits = 64 - 21;
  for (std::size_t at = 0; at <= kWord && at + 2 * kWord <= code.size(); at += kWord) {
    const auto page = word_at<std::uint32_t>(code, at);
    const auto load = word_at<std::uint32_t>(code, at + kWord);
    if (!is_adrp_x16(page)) continue;
    const std::uint64_t bits = (page >> 5 & 0x7ffff) << 2 | (page >> 29 & 3);
    const auto pages = static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << kUnusedBits) >> kUnusedBits);
    return ((((start + at) >> kPageBits) + pages) << kPageBits) + (load >> 10 & 0xfff) * sizeof(std::uint64_t);
  }
  return std::nullopt;
}

/// The size of a section's header and of each entry. Not every linker notes the latter.
std::pair<std::uint64_t, std::uint64_t> layout_of(const ElfFile& file, const ElfFile::Section& section) {
  constexpr std::uint64_t kShort = 8, kUsual = 16, kGuarded = 24, kArmHeader = 32;
  const std::string_view code = section.bytes();
  if (file.machine() == EM_AARCH64) {
    const std::uint64_t header = section.name == ".plt" ? kArmHeader : 0;
    const bool has_first = code.size() >= header + kUsual;
    constexpr std::uint32_t kJumpToX17 = 0xd61f0220;
    return {header, has_first && word_at<std::uint32_t>(code, header + kUsual - 4) != kJumpToX17 ? kGuarded : kUsual};
  }
  // A jump and two bytes of padding. In a longer entry a push follows.
  const bool is_short = code.size() >= kShort && code.starts_with("\xff\x25") && code[6] != '\x68';
  const bool is_padded = code.size() >= kUsual && code.substr(kShort, 2) != "\xff\x25";
  return {0, section.header.sh_entsize == kShort || (is_short && !is_padded) ? kShort : kUsual};
}

/// Names the slots of the global offset table that are among the keys.
void name_slots(const ElfFile& file, std::map<std::uint64_t, std::string>& slots) {
  const std::uint64_t relative = file.is_x86_64() ? R_X86_64_RELATIVE : R_AARCH64_RELATIVE;
  for (const ElfFile::Section& section : file.sections()) {
    if (section.header.sh_type != SHT_RELA) continue;
    const std::size_t table = section.header.sh_link - std::size_t{1};
    const ElfFile::Section* const symbols = table < file.sections().size() ? &file.sections()[table] : nullptr;
    Elf_Data* data = elf_getdata(section.handle, nullptr);
    GElf_Rela relocation;
    // The slots of functions come last, after the many relative relocations.
    for (auto index = static_cast<int>(section.header.sh_size / sizeof(Elf64_Rela));
         gelf_getrela(data, --index, &relocation) != nullptr;) {
      if (GELF_R_TYPE(relocation.r_info) == relative) break;
      if (relocation.r_offset < slots.begin()->first || relocation.r_offset > slots.rbegin()->first) continue;
      const auto slot = slots.find(relocation.r_offset);
      if (slot == slots.end()) continue;

      const auto number = static_cast<int>(GELF_R_SYM(relocation.r_info));
      GElf_Sym symbol;
      if (number == 0) {
        slot->second = fmt::format("*ABS*+{:#x}", relocation.r_addend);
      } else if (symbols != nullptr && gelf_getsym(elf_getdata(symbols->handle, nullptr), number, &symbol) != nullptr) {
        slot->second = file.text_at(symbols->header.sh_link, symbol.st_name);
      }
    }
  }
}

}  // namespace

bool is_plt_section(const ElfFile::Section& section) {
  return section.name.starts_with(".plt") || section.name == ".iplt";
}

std::vector<PltEntry> plt_entries_at(const ElfFile& file, std::span<const std::uint64_t> addresses) {
  std::vector<PltEntry> entries;
  std::vector<std::uint64_t> slot_of_entry;
  std::map<std::uint64_t, std::string> slots;
  for (const ElfFile::Section& section : file.sections()) {
    if (!is_plt_section(section)) continue;
    const auto [header, size] = layout_of(file, section);
    const std::uint64_t first = section.header.sh_addr + header;
    for (std::size_t index = index_in(addresses, section.header.sh_addr);
         index < addresses.size() && section.holds(addresses[index]); ++index) {
      const bool is_in_header = addresses[index] < first;
      const std::uint64_t start =
          is_in_header ? section.header.sh_addr : first + (addresses[index] - first) / size * size;
      entries.push_back({index, start, is_in_header ? header : size});

      const std::string_view code = is_in_header ? "" : file.code_at(start).substr(0, size);
      std::optional<std::uint64_t> slot;
      if (file.is_x86_64()) slot = slot_on_x86_64(code, start);
      if (file.machine() == EM_AARCH64) slot = slot_on_aarch64(code, start);
      slot_of_entry.push_back(slot.value_or(0));
      if (slot) slots.try_emplace(*slot);
    }
  }
  if (!slots.empty()) name_slots(file, slots);
  for (std::size_t entry = 0; entry < entries.size(); ++entry) entries[entry].target = slots[slot_of_entry[entry]];
  return entries;
}

}  // namespace profkit
