#include "formats/native/unwind_table.h"

#include <dwarf.h>

#include <cstring>
#include <span>

#include "formats/native/elf_file.h"
#include "formats/native/exidx.h"
#include "formats/native/plt.h"

namespace profkit {
namespace {

using Operations = std::span<const Dwarf_Op>;

/// How many words below the CFA the expression says that a register is saved; 0 if it is not.
std::optional<std::int16_t> slot_of(Operations place, const Abi& abi) {
  if (place.empty()) return 0;
  if (place.size() != 2 || place[0].atom != DW_OP_call_frame_cfa || place[1].atom != DW_OP_plus_uconst)
    return std::nullopt;
  const std::uint64_t below = -place[1].number;
  const bool fits = below % abi.word_size == 0 && below > 0 && below / abi.word_size <= INT16_MAX;
  return fits ? std::optional(static_cast<std::int16_t>(below / abi.word_size)) : std::nullopt;
}

/// Nothing if it does not fit that form.
std::optional<UnwindRule> simplified(const GeneralRule& general, const Abi& abi) {
  const Dwarf_Op& cfa = general.cfa.front();
  UnwindRule rule{.kind = UnwindRule::Kind::simple,
                  .base = static_cast<std::uint8_t>(cfa.number),
                  .offset = static_cast<std::int32_t>(cfa.number2)};
  const GeneralRule::Expression& stack_pointer = general.places[abi.stack_pointer];
  // libdw's default for the stack pointer is two operations long.
  const bool is_usual =
      stack_pointer.empty() || (stack_pointer.size() == 2 && stack_pointer[1].atom == DW_OP_stack_value);
  if (general.is_signal_frame || !is_usual || general.cfa.size() != 1 || cfa.atom != DW_OP_bregx ||
      cfa.number >= Registers::kMost || static_cast<Dwarf_Word>(rule.offset) != cfa.number2)
    return std::nullopt;
  for (std::size_t number = 0; number < Registers::kMost; ++number) {
    if ((abi.kept >> number & 1) == 0) continue;
    const std::optional<std::int16_t> slot = slot_of(general.places[number], abi);
    if (!slot) return std::nullopt;
    if (*slot != 0) rule.slots[rule.slot_count++] = {static_cast<std::uint8_t>(number), *slot};
  }
  const std::optional<std::int16_t> slot = slot_of(general.places[general.return_column], abi);
  if (!slot || general.return_column != abi.link_register) return std::nullopt;
  rule.return_below = *slot;
  return rule;
}

}  // namespace

UnwindTable::UnwindTable(Binary& binary) : binary_(binary) {
  if (binary.file() == nullptr) return;
  const Abi* const abi = std::ranges::find(kAbis, binary.file()->machine(), &Abi::machine);
  if (abi != std::end(kAbis)) abi_ = abi;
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

const UnwindRule& UnwindTable::look_up(std::uint64_t offset) {
  if (const auto found = rules_.find(offset); found != rules_.end()) return found->second;
  const std::optional<std::uint64_t> address = abi_ == nullptr ? std::nullopt : binary_.file()->address_at(offset);
  return rules_[offset] = address ? find_rule(*address) : UnwindRule{};
}

UnwindRule UnwindTable::find_rule(std::uint64_t address) {
  Dwarf_Frame* frame = nullptr;
  if (dwarf_cfi_addrframe(exception_frames_, address, &frame) == 0 ||
      dwarf_cfi_addrframe(debug_frames(), address, &frame) == 0)
    return rule_of(Frame(frame, std::free).get());
  if (!abi_->has_link_register()) return {};
  const ElfFile& file = *binary_.file();
  // Linkers for Arm write no rules for these stubs, which touch neither the stack nor the link register.
  const auto is_stub = [&](const ElfFile::Section& section) {
    return is_plt_section(section) && section.holds(address);
  };
  if (std::ranges::any_of(file.sections(), is_stub))
    return {.kind = UnwindRule::Kind::simple, .base = abi_->stack_pointer};
  return abi_->architecture == Architecture::arm ? exidx_rule_at(file, address) : UnwindRule{};
}

UnwindRule UnwindTable::rule_of(Dwarf_Frame* frame) {
  GeneralRule general;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  general.return_column = static_cast<std::size_t>(dwarf_frame_info(frame, nullptr, nullptr, &general.is_signal_frame));
  if (general.return_column >= Registers::kMost) return {};
  for (std::size_t number = 0; number <= std::max<std::size_t>(abi_->program_counter, general.return_column);
       ++number) {
    const bool is_wanted =
        (abi_->kept >> number & 1) != 0 || number == general.return_column || number == abi_->stack_pointer;
    std::array<Dwarf_Op, 3> room{};
    if (!is_wanted && !general.is_signal_frame) continue;
    if (dwarf_frame_register(frame, static_cast<int>(number), room.data(), &operations, &count) != 0) continue;
    // libdw gives no array for a register that is unchanged, and an empty one for one that is lost.
    const bool is_lost = count == 0 && (operations != nullptr || !abi_->has_link_register());
    if (is_lost && number == general.return_column) return {UnwindRule::Kind::outermost};
    if (count > 0) general.places[number].assign(operations, operations + count);
  }
  if (dwarf_frame_cfa(frame, &operations, &count) != 0 || count == 0) return {};
  general.cfa.assign(operations, operations + count);
  if (const std::optional<UnwindRule> simple = simplified(general, *abi_)) return *simple;
  const bool is_signal_frame = general_.emplace_back(std::move(general)).is_signal_frame;
  return {.kind = UnwindRule::Kind::general,
          .is_signal_frame = is_signal_frame,
          .offset = static_cast<std::int32_t>(general_.size() - 1)};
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
