#include "formats/native/exidx.h"

#include <bit>

namespace profkit {
namespace {

constexpr std::uint32_t kArmWord = 4;
constexpr std::uint32_t kIsCompact = 1U << 31;

std::optional<std::uint32_t> word_in(const ElfFile::Section* section, std::uint64_t address) {
  const std::string_view bytes = section == nullptr ? "" : section->bytes();
  if (bytes.size() < kArmWord || address - section->header.sh_addr > bytes.size() - kArmWord) return std::nullopt;
  std::uint32_t word = 0;
  std::memcpy(&word, bytes.data() + (address - section->header.sh_addr), kArmWord);
  return word;
}

/// A word's low 31 bits are a signed distance from its own address.
std::uint32_t target_of(std::uint64_t address, std::uint32_t word) {
  return static_cast<std::uint32_t>(address) + static_cast<std::uint32_t>(static_cast<std::int32_t>(word << 1) >> 1);
}

/// The address of the second word of the last entry that begins at or before `address`.
std::optional<std::uint64_t> find_entry(const ElfFile::Section& index, std::uint64_t address) {
  constexpr std::uint64_t kEntrySize = std::uint64_t{2} * kArmWord;
  std::size_t low = 0;
  for (std::size_t high = index.bytes().size() / kEntrySize; low < high;) {
    const std::size_t middle = (low + high) / 2;
    const std::uint64_t entry = index.header.sh_addr + middle * kEntrySize;
    target_of(entry, word_in(&index, entry).value_or(0)) <= address ? low = middle + 1 : high = middle;
  }
  return low == 0 ? std::nullopt : std::optional(index.header.sh_addr + low * kEntrySize - kArmWord);
}

/// An entry's opcodes, which are packed into words from the top byte down.
std::optional<std::vector<std::uint8_t>> opcodes_of(const ElfFile& file, const ElfFile::Section& index,
                                                    std::uint64_t entry) {
  constexpr std::uint32_t kCannotUnwind = 1;
  std::optional<std::uint32_t> word = word_in(&index, entry);
  if (!word || word == kCannotUnwind) return std::nullopt;
  const ElfFile::Section* const table = file.section(".ARM.extab");
  std::uint64_t at = target_of(entry, *word);
  if ((*word & kIsCompact) == 0) word = word_in(table, at);
  if (!word) return std::nullopt;
  // After the address of a language's own routine comes a count of words. The ABI's routines 1 and 2 have one too.
  const bool has_routine = (*word & kIsCompact) == 0;
  if (has_routine) word = word_in(table, at += kArmWord);
  if (!word) return std::nullopt;
  const auto first = std::bit_cast<std::array<std::uint8_t, kArmWord>>(*word);
  const bool is_long = !has_routine && (first[3] & 0xf) != 0;
  std::vector<std::uint8_t> opcodes(first.rbegin() + (is_long ? 2 : 1), first.rend());
  for (unsigned more = has_routine ? first[3] : (is_long ? first[2] : 0); more > 0; --more) {
    word = word_in(table, at += kArmWord);
    if (!word) return std::nullopt;
    const auto bytes = std::bit_cast<std::array<std::uint8_t, kArmWord>>(*word);
    opcodes.insert(opcodes.end(), bytes.rbegin(), bytes.rend());
  }
  return opcodes;
}

/// Runs the opcodes once, keeping the stack pointer as a register and a distance from it.
class ExidxMachine {
 public:
  explicit ExidxMachine(std::vector<std::uint8_t> opcodes) : opcodes_(std::move(opcodes)) {}

  UnwindRule run() {
    constexpr unsigned kFinish = 0xb0;
    while (next_ < opcodes_.size() && opcodes_[next_] != kFinish) {
      if (!step(take())) return {};
    }
    UnwindRule rule{.kind = UnwindRule::Kind::simple, .base = base_, .offset = static_cast<std::int32_t>(offset_)};
    // Only the return from a signal handler restores the program counter itself.
    rule.is_signal_frame = places_[Registers::arm_pc].has_value();
    rule.saves_sp_or_pc = rule.is_signal_frame || places_[Registers::arm_sp].has_value();
    for (std::size_t number = 0; number < places_.size(); ++number) {
      const std::optional<std::int64_t> place = places_[number];
      if (!place) continue;
      const std::int64_t words = (offset_ - *place) / kArmWord;
      if (words <= 0 || words > INT16_MAX) return {};
      rule.slots[rule.slot_count++] = {static_cast<std::uint8_t>(number), static_cast<std::int16_t>(words)};
      if (number >= Registers::arm_lr) rule.return_below = static_cast<std::int16_t>(words);
    }
    return rule;
  }

 private:
  unsigned take() { return next_ < opcodes_.size() ? opcodes_[next_++] : 0; }

  bool pop(unsigned registers) {
    for (std::size_t number = 0; number < places_.size(); ++number) {
      if ((registers >> number & 1) != 0) places_[number] = std::exchange(offset_, offset_ + kArmWord);
    }
    return registers != 0;
  }

  bool skip(std::int64_t words) {
    offset_ += words * kArmWord;
    return std::abs(offset_) <= INT32_MAX;
  }

  /// The table of opcodes is in the Exception Handling ABI for the Arm Architecture.
  bool step(unsigned code) {
    const unsigned low = code & 0xf, short_count = (code & 7) + 1;
    if (code < 0x40) return skip(code + 1);
    if (code < 0x80) return skip(-std::int64_t{code - 0x40 + 1});
    if (code < 0x90) return pop((low << 8 | take()) << 4);
    if (code < 0xa0) {
      const bool has_popped = std::ranges::any_of(places_, [](const auto& place) { return place.has_value(); });
      std::tie(base_, offset_) = std::pair(static_cast<std::uint8_t>(low), 0);
      return !has_popped;
    }
    if (code < 0xb0) return pop(((1U << short_count) - 1) << 4 | (low >> 3) << Registers::arm_lr);
    if (code == 0xb1) return pop(take() & 0xf);
    if (code == 0xb2) return skip(0x81 + take_varying());
    // Floating-point registers take two words each, and in the older form one word more.
    if (code == 0xb3) return skip(2 * ((take() & 0xf) + 1) + 1);
    if (code >= 0xb8 && code < 0xc0) return skip(2 * short_count + 1);
    if (code == 0xc8 || code == 0xc9) return skip(std::int64_t{2} * ((take() & 0xf) + 1));
    return code >= 0xd0 && code < 0xd8 && skip(std::int64_t{2} * short_count);
  }

  std::int64_t take_varying() {
    constexpr int kBits = 7, kMostBits = 28;
    std::int64_t value = 0;
    for (int shift = 0; shift < kMostBits; shift += kBits) {
      const unsigned byte = take();
      value |= std::int64_t{byte & 0x7f} << shift;
      if (byte < 0x80) break;
    }
    return value;
  }

  std::vector<std::uint8_t> opcodes_;
  std::size_t next_ = 0;
  std::uint8_t base_ = Registers::arm_sp;
  std::int64_t offset_ = 0;
  std::array<std::optional<std::int64_t>, Registers::arm_pc + 1> places_{};
};

}  // namespace

UnwindRule exidx_rule_at(const ElfFile& file, std::uint64_t address) {
  const ElfFile::Section* const index = file.section(".ARM.exidx");
  const std::optional<std::uint64_t> entry = index == nullptr ? std::nullopt : find_entry(*index, address);
  std::optional<std::vector<std::uint8_t>> opcodes = entry ? opcodes_of(file, *index, *entry) : std::nullopt;
  return opcodes ? ExidxMachine(*std::move(opcodes)).run() : UnwindRule{};
}

}  // namespace profkit
