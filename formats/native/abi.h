#pragma once

#include <elf.h>

#include <cstring>
#include <span>

#include "formats/native/unwinder.h"

namespace profkit {

/// What unwinding must know of an architecture. Registers go by their DWARF numbers.
struct Abi {
  Architecture architecture;
  int machine;  ///< In ELF.
  std::uint8_t word_size;
  std::uint8_t stack_pointer, frame_pointer, program_counter;
  std::uint8_t link_register;  ///< Where a call leaves the return address. On x86-64, the program counter.
  std::uint64_t kept;          ///< A bit for each register that a callee must restore.

  constexpr bool has_link_register() const { return link_register != program_counter; }
};

inline constexpr Abi kAbis[] = {
    // rbx, rbp and r12 to r15
    {Architecture::x86_64, EM_X86_64, 8, Registers::rsp, Registers::rbp, Registers::rip, Registers::rip, 0xf048},
    // x19 to x29
    {Architecture::aarch64, EM_AARCH64, 8, Registers::aarch64_sp, Registers::aarch64_fp, Registers::aarch64_pc,
     Registers::aarch64_lr, 0x3ff80000},
    // r4 to r11
    {Architecture::arm, EM_ARM, 4, Registers::arm_sp, 11, Registers::arm_pc, Registers::arm_lr, 0xff0},
};

/// The part of a thread's memory that was recorded.
class StackCopy {
 public:
  StackCopy(std::uint64_t start, std::string_view bytes, std::size_t word_size)
      : start_(start),
        bytes_(bytes.data()),
        limit_(bytes.size() < word_size ? 0 : bytes.size() - word_size + 1),
        word_size_(word_size) {}

  /// Leaves `value` alone if the word is not in the copy.
  bool read(std::uint64_t address, std::uint64_t& value) const {
    if (address - start_ >= limit_) return false;
    value = word_size_ == sizeof(std::uint64_t) ? load<std::uint64_t>(address) : load<std::uint32_t>(address);
    return true;
  }

 private:
  template <typename Word>
  Word load(std::uint64_t address) const {
    Word word = 0;
    std::memcpy(&word, bytes_ + (address - start_), sizeof(word));
    return word;
  }

  std::uint64_t start_;
  const char* bytes_;
  std::uint64_t limit_;
  std::size_t word_size_;
};

}  // namespace profkit
