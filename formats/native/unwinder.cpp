#include "formats/native/unwinder.h"

#include <algorithm>
#include <utility>

#include "formats/native/call_sites.h"
#include "formats/native/elf_file.h"
#include "formats/native/unwind_table.h"

namespace profkit {
namespace {

/// AArch64 signs a return address in its unused top bits. How many there are depends on the kernel's configuration.
constexpr int kAddressBits[] = {48, 47, 42, 39, 36};
constexpr std::uint64_t kWidestAddress = (std::uint64_t{1} << kAddressBits[0]) - 1;

std::uint64_t without_signature(const AddressSpace& space, std::uint64_t address) {
  for (const int bits : kAddressBits) {
    const std::uint64_t plain = address & ((std::uint64_t{1} << bits) - 1);
    if (space.find(plain - 1) != nullptr) return plain;
  }
  return address & kWidestAddress;
}

template <Architecture kArchitecture>
class Walk {
 public:
  Walk(const AddressSpace& space, Registers& registers, std::string_view bytes)
      : space_(space),
        registers_(registers),
        stack_(sp(), bytes, kAbi.word_size),
        word_count_(bytes.size() / kAbi.word_size) {}

  bool run(std::vector<std::uint64_t>& addresses, UnwindOptions options) {
    // A frame takes at least a word, but for a leaf. Rules that read nothing could go on for ever.
    for (std::size_t frames = 0; frames <= word_count_ + 2; ++frames) {
      const std::uint64_t address = find_code();
      const std::uint64_t bottom = sp();
      const Outcome outcome = step(address);
      // A signal's way back can lie in no mapping.
      if (region_ != nullptr || is_stopped_ || outcome == Outcome::interrupted) addresses.push_back(address);
      if (outcome == Outcome::outermost) return true;
      is_stopped_ = outcome == Outcome::interrupted;
      if (outcome == Outcome::copy_ends) return false;
      if (outcome == Outcome::lost || (sp() < bottom && !is_stopped_)) {
        if (!options.scans || !scan_from(bottom)) return false;
        addresses.push_back(kGuessMark);
      }
      if (pc() == 0) return true;
    }
    return false;
  }

 private:
  static constexpr Abi kAbi = kAbis[static_cast<std::size_t>(kArchitecture)];
  enum class Outcome { called, interrupted, outermost, copy_ends, lost };

  std::uint64_t& sp() { return registers_.values[kAbi.stack_pointer]; }
  std::uint64_t& fp() { return registers_.values[kAbi.frame_pointer]; }
  std::uint64_t& pc() { return registers_.values[kAbi.program_counter]; }
  static std::uint64_t below(std::uint64_t address, std::int16_t words) {
    return address - static_cast<std::uint64_t>(words) * kAbi.word_size;
  }

  /// An address in the frame's current instruction. Sets the region.
  std::uint64_t find_code() {
    // The lowest bit only says that it is Thumb code.
    if (kArchitecture == Architecture::arm) pc() &= ~std::uint64_t{1};
    if (kArchitecture == Architecture::aarch64 && !is_stopped_) pc() &= kWidestAddress;
    const auto address = [&] { return pc() - (is_stopped_ ? 0 : 1); };
    if (region_ != nullptr && region_->holds(address())) return address();
    std::swap(region_, region_before_);
    if (region_ != nullptr && region_->holds(address())) return address();
    region_ = space_.find(address());
    if (kArchitecture == Architecture::aarch64 && !is_stopped_ && region_ == nullptr) {
      pc() = without_signature(space_, pc());
      region_ = space_.find(address());
    }
    return address();
  }

  [[gnu::always_inline]] Outcome step(std::uint64_t address) {
    static constexpr UnwindRule kNoRule;
    const UnwindRule& rule =
        region_ == nullptr ? kNoRule : region_->binary->unwind_table().rule_at(region_->offset_of(address));
    if (rule.kind == UnwindRule::Kind::simple) [[likely]] {
      return step_simply(rule);
    }
    return step_rarely(rule);
  }

  [[gnu::always_inline]] Outcome step_simply(const UnwindRule& rule) {
    if (rule.base != kAbi.stack_pointer || is_sp_loose_) restore_registers();
    std::uint64_t cfa = registers_.values[rule.base] + static_cast<std::uint64_t>(std::int64_t{rule.offset});
    if (kArchitecture == Architecture::aarch64 && is_sp_loose_ && rule.base == kAbi.stack_pointer) {
      const auto slot = std::ranges::find(rule.saved(), kAbi.frame_pointer, &UnwindRule::Slot::number);
      if (slot == rule.saved().end()) return Outcome::lost;
      cfa = below(fp(), static_cast<std::int16_t>(-slot->words_below));
    }
    is_sp_loose_ = false;
    sp() = cfa;
    if (deferred_count_ == deferred_.size()) restore_registers();
    deferred_[deferred_count_++] = {&rule, cfa};
    if (kArchitecture == Architecture::arm && rule.saves_sp_or_pc) restore_registers();
    if (rule.return_below != 0) {
      if (!stack_.read(below(cfa, rule.return_below), pc())) return Outcome::copy_ends;
      return rule.is_signal_frame ? Outcome::interrupted : Outcome::called;
    }
    // A frame that made a call has lost its link register.
    if (!kAbi.has_link_register() || !is_stopped_) return Outcome::lost;
    pc() = registers_.values[kAbi.link_register];
    return Outcome::called;
  }

  /// Most frames are found from the stack pointer alone, so saved registers are read only when one is needed.
  void restore_registers() {
    const StackCopy stack = stack_;  // a copy stays in registers
    for (const auto& [rule, cfa] : std::span(deferred_.data(), std::exchange(deferred_count_, 0))) {
      // In an epilogue a slot can lie below the copy. Its register is then restored already.
      for (const auto& [number, words] : rule->saved()) stack.read(below(cfa, words), registers_.values[number]);
    }
  }

  [[gnu::noinline]] Outcome step_rarely(const UnwindRule& rule) {
    if (kArchitecture == Architecture::aarch64 && !is_stopped_ && leave_signal_frame()) return Outcome::interrupted;
    if (rule.kind == UnwindRule::Kind::outermost) return Outcome::outermost;
    if (rule.kind == UnwindRule::Kind::general) {
      restore_registers();
      if (!region_->binary->unwind_table().general(rule).apply(kAbi, registers_, stack_)) return Outcome::copy_ends;
      return rule.is_signal_frame ? Outcome::interrupted : Outcome::called;
    }
    if (region_ == nullptr && !is_stopped_) return Outcome::lost;
    return kArchitecture == Architecture::arm ? end_without_rule() : follow_frame_pointer();
  }

  /// 32-bit Arm has no one layout of a frame. Its start-up code has no rule.
  Outcome end_without_rule() {
    constexpr std::uint64_t kLongestStart = 64;
    const ElfFile* const file = region_ == nullptr ? nullptr : region_->binary->file();
    const std::optional<std::uint64_t> linked =
        file == nullptr ? std::nullopt : file->address_at(region_->offset_of(pc()));
    return linked && *linked - (file->entry() & ~std::uint64_t{1}) < kLongestStart ? Outcome::outermost : Outcome::lost;
  }

  /// It points at the caller's, and the return address follows.
  Outcome follow_frame_pointer() {
    restore_registers();
    const std::uint64_t record = fp();
    if (record == 0) return Outcome::outermost;
    if (record < sp() || !stack_.read(record + kAbi.word_size, pc()) || !stack_.read(record, fp()))
      return Outcome::lost;
    sp() = record + std::uint64_t{2} * kAbi.word_size;
    is_sp_loose_ = true;
    return Outcome::called;
  }

  /// The kernel's way back from a handler has no rule that gives all registers. Its frame is known by a magic number.
  bool leave_signal_frame() {
    constexpr std::uint64_t kRegistersAt = 312, kExtensionsAt = 592, kFloatingPointHeader = 0x0000021046508001;
    const std::uint64_t frame = sp();
    std::uint64_t header = 0;
    if (is_sp_loose_ || !stack_.read(frame + kExtensionsAt, header) || header != kFloatingPointHeader) return false;
    deferred_count_ = 0;
    for (std::size_t number = 0; number < Registers::kMost; ++number)
      stack_.read(frame + kRegistersAt + number * kAbi.word_size, registers_.values[number]);
    return true;
  }

  bool scan_from(std::uint64_t address) {
    restore_registers();
    for (std::uint64_t word = 0; stack_.read(address, word); address += kAbi.word_size) {
      pc() = kArchitecture == Architecture::aarch64 ? without_signature(space_, word) : word;
      if (!follows_call(space_, pc(), kArchitecture)) continue;
      sp() = address + kAbi.word_size;
      // On AArch64 the return address lies anywhere in its frame, but just above the caller's frame pointer.
      is_sp_loose_ = kArchitecture == Architecture::aarch64 && stack_.read(address - kAbi.word_size, fp());
      return true;
    }
    return false;
  }

  const AddressSpace& space_;
  Registers& registers_;
  const StackCopy stack_;
  std::size_t word_count_;
  const AddressSpace::Region* region_ = nullptr;
  const AddressSpace::Region* region_before_ = nullptr;  // a stack often goes to and fro between two
  struct Deferred {
    const UnwindRule* rule;
    std::uint64_t cfa;
  };
  /// The frames whose saved registers are not read yet. It is left uninitialised for speed.
  std::array<Deferred, 256> deferred_;
  std::size_t deferred_count_ = 0;
  bool is_stopped_ = true;    // at an instruction, and not in a call
  bool is_sp_loose_ = false;  // on AArch64 a frame pointer gives only a lower bound for it
};

}  // namespace

void AddressSpace::map(const Region& region) {
  if (region.end <= region.start) return;
  const auto first =
      std::partition_point(regions_.begin(), regions_.end(), [&](const Region& r) { return r.end <= region.start; });
  const auto last = std::partition_point(first, regions_.end(), [&](const Region& r) { return r.start < region.end; });
  std::vector<Region> pieces{region};
  if (first != last && first->start < region.start)
    pieces.insert(pieces.begin(), {first->start, region.start, first->file_offset, first->binary});
  if (first != last && last[-1].end > region.end)
    pieces.push_back({region.end, last[-1].end, last[-1].offset_of(region.end), last[-1].binary});
  regions_.insert(regions_.erase(first, last), pieces.begin(), pieces.end());
}

const AddressSpace::Region* AddressSpace::find(std::uint64_t address) const {
  const auto found =
      std::partition_point(regions_.begin(), regions_.end(), [&](const Region& r) { return r.end <= address; });
  return found != regions_.end() && found->start <= address ? &*found : nullptr;
}

bool unwind(const AddressSpace& space, Registers registers, std::string_view stack,
            std::vector<std::uint64_t>& addresses, UnwindOptions options) {
  using enum Architecture;
  if (registers.architecture == aarch64) return Walk<aarch64>(space, registers, stack).run(addresses, options);
  if (registers.architecture == arm) return Walk<arm>(space, registers, stack).run(addresses, options);
  return Walk<x86_64>(space, registers, stack).run(addresses, options);
}

std::optional<std::uint64_t> return_in_link_register(const AddressSpace& space, const Registers& registers) {
  const Abi& abi = kAbis[row_of(registers.architecture)];
  const std::uint64_t address = registers.values[abi.program_counter];
  const AddressSpace::Region* const region = space.find(address);
  if (region == nullptr || !abi.has_link_register() || registers.values[abi.link_register] == 0) return std::nullopt;
  const UnwindRule& rule = region->binary->unwind_table().rule_at(region->offset_of(address));
  if (rule.kind != UnwindRule::Kind::simple || rule.return_below != 0) return std::nullopt;
  return without_signature(space, registers.values[abi.link_register]);
}

}  // namespace profkit
