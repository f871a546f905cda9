#include "formats/native/unwinder.h"

#include <dwarf.h>

#include <algorithm>
#include <cstring>

#include "formats/native/unwind_table.h"

namespace profkit {
namespace {

using Word = std::uint64_t;
using enum Registers::Name;

class StackCopy {
 public:
  StackCopy(Word start, std::string_view bytes)
      : start_(start),
        bytes_(bytes.data()),
        limit_(bytes.size() < sizeof(Word) ? 0 : bytes.size() - sizeof(Word) + 1) {}

  /// Leaves `value` alone if the word is not in the copy.
  bool read(Word address, Word& value) const {
    if (address - start_ >= limit_) return false;
    std::memcpy(&value, bytes_ + (address - start_), sizeof(Word));
    return true;
  }

 private:
  Word start_;
  const char* bytes_;
  Word limit_;
};

std::optional<Word> combine(std::uint8_t operation, Word a, Word b) {
  const auto order = static_cast<std::int64_t>(a) <=> static_cast<std::int64_t>(b);
  switch (operation) {
    case DW_OP_plus:
      return a + b;
    case DW_OP_minus:
      return a - b;
    case DW_OP_mul:
      return a * b;
    case DW_OP_and:
      return a & b;
    case DW_OP_or:
      return a | b;
    case DW_OP_xor:
      return a ^ b;
    case DW_OP_shl:
      return b < 64 ? a << b : 0;
    case DW_OP_shr:
      return b < 64 ? a >> b : 0;
    case DW_OP_eq:
      return a == b;
    case DW_OP_ne:
      return a != b;
    case DW_OP_lt:
      return std::is_lt(order);
    case DW_OP_le:
      return std::is_lteq(order);
    case DW_OP_gt:
      return std::is_gt(order);
    case DW_OP_ge:
      return std::is_gteq(order);
    default:
      return std::nullopt;
  }
}

/// The part of DWARF's stack machine that compilers and linkers use for frames.
std::optional<Word> evaluate(const GeneralRule::Expression& expression, const Registers& registers, Word cfa,
                             const StackCopy& stack) {
  std::array<Word, 32> values{};
  std::size_t size = 0;
  for (const auto& [atom, number, number2, offset] : expression) {
    if (size == values.size()) return std::nullopt;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
      values[size++] = atom - Word{DW_OP_lit0};
    } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
      values[size++] = number;
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg16) {
      values[size++] = registers.values[atom - Word{DW_OP_breg0}] + number;
    } else if ((atom == DW_OP_bregx || atom == DW_OP_regx) && number < Registers::kCount) {
      values[size++] = registers.values[number] + (atom == DW_OP_bregx ? number2 : 0);
    } else if (atom == DW_OP_call_frame_cfa) {
      values[size++] = cfa;
    } else if (atom == DW_OP_plus_uconst && size > 0) {
      values[size - 1] += number;
    } else if (atom == DW_OP_drop && size > 0) {
      --size;
    } else if (atom == DW_OP_deref && size > 0) {
      if (!stack.read(values[size - 1], values[size - 1])) return std::nullopt;
    } else if (atom != DW_OP_stack_value) {
      const std::optional<Word> result = size < 2 ? std::nullopt : combine(atom, values[size - 2], values[size - 1]);
      if (!result) return std::nullopt;
      values[--size - 1] = *result;
    }
  }
  return size == 0 ? std::nullopt : std::optional(values[size - 1]);
}

[[gnu::noinline]] bool step(const GeneralRule& rule, Registers& registers, const StackCopy& stack) {
  const Registers own = registers;
  const std::optional<Word> cfa = evaluate(rule.cfa, own, 0, stack);
  if (!cfa) return false;
  registers.values[rsp] = *cfa;
  for (std::size_t number = 0; number < Registers::kCount; ++number) {
    const GeneralRule::Expression& place = rule.places[number];
    if (place.empty()) continue;
    const std::optional<Word> result = evaluate(place, own, *cfa, stack);
    const bool is_value = place.back().atom == DW_OP_stack_value || place.back().atom == DW_OP_regx;
    if (result && is_value) {
      registers.values[number] = *result;
    } else if (!(result && stack.read(*result, registers.values[number])) && number == rip) {
      return false;
    }
  }
  return true;
}

[[gnu::always_inline]] inline bool step(const UnwindRule& rule, Registers& registers, StackCopy stack) {
  const Word cfa = registers.values[rule.base] + static_cast<Word>(std::int64_t{rule.offset});
  // In an epilogue a slot can lie below the copy. Its register is then restored already.
#pragma GCC unroll 6
  for (std::size_t i = 0; i < rule.slots.size(); ++i) {
    if (rule.slots[i] != 0) stack.read(cfa - sizeof(Word) * rule.slots[i], registers.values[UnwindRule::kSaved[i]]);
  }
  registers.values[rsp] = cfa;
  return stack.read(cfa - sizeof(Word), registers.values[rip]);
}

constexpr UnwindRule kByFramePointer{UnwindRule::Kind::simple, rbp, {0, 2}, 2 * sizeof(Word)};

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

bool unwind(const AddressSpace& space, Registers registers, std::string_view bytes,
            std::vector<std::uint64_t>& addresses) {
  const StackCopy stack{registers.values[rsp], bytes};
  const AddressSpace::Region* region = nullptr;
  Word address = registers.values[rip];
  // A frame takes at least a word, but rules that read nothing could go on for ever.
  for (std::size_t frames = 0; frames <= bytes.size() / sizeof(Word) + 1; ++frames) {
    if (region == nullptr || !region->holds(address)) region = space.find(address);
    if (region == nullptr && frames > 0) return false;
    addresses.push_back(address);
    const UnwindRule rule =
        region == nullptr ? UnwindRule{} : region->binary->unwind_table().rule_at(region->offset_of(address));
    const Word bottom = registers.values[rsp];
    bool was_interrupted = false;
    if (rule.kind == UnwindRule::Kind::simple) [[likely]] {
      if (!step(rule, registers, stack)) return false;
    } else if (rule.kind == UnwindRule::Kind::general) {
      const GeneralRule& general = region->binary->unwind_table().general(rule);
      was_interrupted = general.is_signal_frame;

      if (!step(general, registers, stack)) return false;
    } else if (rule.kind == UnwindRule::Kind::outermost || registers.values[rbp] == 0) {
      return true;
    } else if (registers.values[rbp] < bottom || !step(kByFramePointer, registers, stack)) {
      return false;
    }
    if (registers.values[rip] == 0) return true;
    if (registers.values[rsp] < bottom && !was_interrupted) return false;
    address = registers.values[rip] - (was_interrupted ? 0 : 1);
  }
  return false;
}

}  // namespace profkit
