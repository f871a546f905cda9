#pragma once

#include <elfutils/libdw.h>

#include "formats/native/abi.h"

namespace profkit {

/// How to get from a frame to its caller's. The CFA is the stack pointer before the call.
struct UnwindRule {
  enum class Kind : std::uint8_t { missing, outermost, simple, general };
  /// Where a register is saved.
  struct Slot {
    std::uint8_t number = 0;
    std::int16_t words_below = 0;  ///< The CFA.
  };
  static constexpr std::size_t kMostSlots = 16;

  Kind kind = Kind::missing;
  std::uint8_t base = 0;  ///< The register that the CFA is `offset` above.
  bool is_signal_frame = false;
  std::uint8_t slot_count = 0;
  std::int32_t offset = 0;        ///< For a general rule, its number instead.
  std::int16_t return_below = 0;  ///< As in a slot. 0 if the return address is still in the link register.
  bool saves_sp_or_pc = false;    ///< Among its slots, which only Arm's exception tables do.
  std::array<Slot, kMostSlots> slots{};

  std::span<const Slot> saved() const { return {slots.data(), slot_count}; }
};

/// What does not fit that form: signal frames, PLT entries, realigned stacks.
struct GeneralRule {
  using Expression = std::vector<Dwarf_Op>;

  Expression cfa;
  std::array<Expression, Registers::kMost> places;  ///< Empty if it is unchanged.
  std::size_t return_column = 0;
  bool is_signal_frame = false;

  /// Turns a frame's registers into its caller's. Returns false if the return address is not to be had.
  bool apply(const Abi& abi, Registers& registers, const StackCopy& stack) const;
};

}  // namespace profkit
