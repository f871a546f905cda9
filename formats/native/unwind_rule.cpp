#include "formats/native/unwind_rule.h"

#include <dwarf.h>

namespace profkit {
namespace {

using Word = std::uint64_t;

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
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
      values[size++] = registers.values[atom - Word{DW_OP_breg0}] + number;
    } else if ((atom == DW_OP_bregx || atom == DW_OP_regx) && number < Registers::kMost) {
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

}  // namespace

bool GeneralRule::apply(const Abi& abi, Registers& registers, const StackCopy& stack) const {
  const Registers own = registers;
  const std::optional<Word> frame_address = evaluate(cfa, own, 0, stack);
  if (!frame_address) return false;
  registers.values[abi.stack_pointer] = *frame_address;
  for (std::size_t number = 0; number < places.size(); ++number) {
    const Expression& place = places[number];
    if (place.empty()) continue;
    const std::optional<Word> result = evaluate(place, own, *frame_address, stack);
    const bool is_value = place.back().atom == DW_OP_stack_value || place.back().atom == DW_OP_regx;
    if (result && is_value) {
      registers.values[number] = *result;
    } else if (!(result && stack.read(*result, registers.values[number])) && number == return_column) {
      return false;
    }
  }
  registers.values[abi.program_counter] = registers.values[return_column];
  return true;
}

}  // namespace profkit
