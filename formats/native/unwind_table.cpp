#include "formats/native/unwind_table.h"

#include <dwarf.h>

#include <cstring>
#include <span>

#include "formats/native/elf_file.h"

namespace profkit {
namespace {

using Operations = std::span<const Dwarf_Op>;

/// How many words below the CFA the expression says that a register is saved; 0 if it is not.
std::optional<std::uint8_t> slot_of(Operations place) {
  if (place.empty()) return 0;
  if (place.size() != 2 || place[0].atom != DW_OP_call_frame_cfa || place[1].atom != DW_OP_plus_uconst)
    return std::nullopt;
  const std::uint64_t below = -place[1].number;
  return below % 8 == 0 && below > 0 && below / 8 <= UINT8_MAX ? std::optional(static_cast<std::uint8_t>(below / 8))
                                                               : std::nullopt;
}

}  // namespace

UnwindTable::UnwindTable(Binary& binary) : binary_(binary) {
  if (binary.file() == nullptr) return;
  exception_frames_ = dwarf_getcfi_elf(binary.file()->handle());
  // Version 1, with the encodings that every linker uses.
  constexpr std::string_view kHeader = "\x01\x1b\x03\x3b";
  constexpr std::size_t kHeaderSize = 12;
  const ElfFile::Section* index = binary.file()->section(".eh_frame_hdr");
  if (index == nullptr || index->bytes().size() < kHeaderSize || !index->bytes().starts_with(kHeader)) return;
  std::uint32_t count = 0;
  std::memcpy(&count, index->bytes().data() + 8, sizeof(count));
  index_ = index->bytes().substr(kHeaderSize, std::size_t{8} * count);
  index_base_ = index->header.sh_addr;
}

UnwindTable::~UnwindTable() {
  if (exception_frames_ != nullptr) dwarf_cfi_end(exception_frames_);
  dwarf_end(dwarf_.value_or(nullptr));
}

Dwarf_CFI* UnwindTable::debug_frames() {
  if (!dwarf_) {
    const ElfFile* file = binary_.debug_file();
    const bool has_them = file->section(".debug_frame") != nullptr || file->section(".zdebug_frame") != nullptr;
    unpacked_ = file->unpacked({".debug_frame"});
    dwarf_ = has_them ? dwarf_begin_elf((unpacked_ ? *unpacked_ : *file).handle(), DWARF_C_READ, nullptr) : nullptr;
  }
  return dwarf_getcfi(*dwarf_);
}

UnwindRule UnwindTable::add_rule(std::uint64_t offset) {
  const std::optional<std::uint64_t> address =
      binary_.file() == nullptr ? std::nullopt : binary_.file()->address_at(offset);
  Dwarf_Frame* frame = nullptr;
  const bool is_found = address && (dwarf_cfi_addrframe(exception_frames_, *address, &frame) == 0 ||
                                    dwarf_cfi_addrframe(debug_frames(), *address, &frame) == 0);
  return rules_[offset] = is_found ? rule_of(Frame(frame, std::free).get()) : UnwindRule{};
}

UnwindRule UnwindTable::rule_of(Dwarf_Frame* frame) {
  std::array<Dwarf_Op, 3> room{};
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  const auto place_of = [&](int number) {
    return dwarf_frame_register(frame, number, room.data(), &operations, &count) == 0 ? Operations(operations, count)
                                                                                      : Operations();
  };
  bool is_signal_frame = false;
  if (dwarf_frame_info(frame, nullptr, nullptr, &is_signal_frame) != Registers::rip) return {};
  if (place_of(Registers::rip).empty()) return {UnwindRule::Kind::outermost};
  if (dwarf_frame_cfa(frame, &operations, &count) != 0 || count == 0) return {};
  const Operations cfa(operations, count);

  UnwindRule rule{UnwindRule::Kind::simple,
                  static_cast<std::uint8_t>(cfa[0].number),
                  {},
                  static_cast<std::int32_t>(cfa[0].number2)};
  // libdw's default for the stack pointer is two operations long.
  bool is_simple = !is_signal_frame && cfa.size() == 1 && cfa[0].atom == DW_OP_bregx &&
                   cfa[0].number < Registers::kCount && static_cast<Dwarf_Word>(rule.offset) == cfa[0].number2 &&
                   slot_of(place_of(Registers::rip)) == 1 &&
                   (place_of(Registers::rsp).empty() || (count == 2 && operations[1].atom == DW_OP_stack_value));
  for (std::size_t i = 0; i < rule.slots.size(); ++i) {
    const std::optional<std::uint8_t> slot = slot_of(place_of(UnwindRule::kSaved[i]));
    is_simple &= slot.has_value();
    rule.slots[i] = slot.value_or(0);
  }
  if (is_simple) return rule;
  GeneralRule& general =
      general_.emplace_back(GeneralRule{.cfa = {cfa.begin(), cfa.end()}, .is_signal_frame = is_signal_frame});
  for (std::size_t number = 0; number < Registers::kCount; ++number) {
    const Operations place = place_of(static_cast<int>(number));
    general.places[number].assign(place.begin(), place.end());
  }
  return {.kind = UnwindRule::Kind::general, .offset = static_cast<std::int32_t>(general_.size() - 1)};
}

std::optional<std::uint64_t> UnwindTable::function_start(std::uint64_t address) {
  const auto start_of = [&](std::size_t entry) {
    std::int32_t distance = 0;
    std::memcpy(&distance, index_.data() + 8 * entry, sizeof(distance));
    return index_base_ + static_cast<std::uint64_t>(std::int64_t{distance});
  };
  std::size_t low = 0;
  for (std::size_t high = index_.size() / 8; low < high;) {
    const std::size_t middle = (low + high) / 2;
    start_of(middle) <= address ? low = middle + 1 : high = middle;
  }
  Dwarf_Frame* frame = nullptr;
  if (low == 0 || dwarf_cfi_addrframe(exception_frames_, address, &frame) != 0) return std::nullopt;
  std::free(frame);
  return start_of(low - 1);
}

}  // namespace profkit
