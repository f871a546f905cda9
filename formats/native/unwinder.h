#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/native/binary.h"

namespace profkit {

/// Which code a process has at which addresses.
class AddressSpace {
 public:
  struct Region {
    std::uint64_t start = 0, end = 0;
    std::uint64_t file_offset = 0;  ///< Of `start`.
    Binary* binary = nullptr;       ///< Not owned.

    bool holds(std::uint64_t address) const { return address - start < end - start; }
    std::uint64_t offset_of(std::uint64_t address) const { return address - start + file_offset; }
  };

  /// It replaces what it overlaps.
  void map(const Region& region);
  /// Null if nothing is there. Valid until the next map().
  const Region* find(std::uint64_t address) const;

 private:
  std::vector<Region> regions_;
};

enum class Architecture : std::uint8_t { x86_64, aarch64, arm };

/// The general registers, by their DWARF numbers.
struct Registers {
  /// Those of x86-64.
  enum Name { rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8, r9, r10, r11, r12, r13, r14, r15, rip };
  static constexpr std::size_t kCount = rip + 1;
  /// Below these are x0 to x28, and r0 to r12.
  enum Aarch64Name { aarch64_fp = 29, aarch64_lr, aarch64_sp, aarch64_pc };
  enum ArmName { arm_sp = 13, arm_lr, arm_pc };
  static constexpr std::size_t kMost = aarch64_pc + 1;

  std::array<std::uint64_t, kMost> values{};
  Architecture architecture = Architecture::x86_64;
};

struct UnwindOptions {
  /// Where no rule leads on, search the stack for a word that follows a call. It may be left from an earlier call.
  bool scans = false;
};

/// Stands among the addresses before one that scanning found.
inline constexpr std::uint64_t kGuessMark = ~std::uint64_t{0};

/// Walks a stack by its call frame information or Arm's exception tables, and by the frame pointer where there is
/// neither. `stack` is a copy of the memory from the stack pointer up, and nothing else is read. Appends an address in
/// each frame's current instruction, innermost first: for a caller that is its return address less one. Returns false
/// if the walk ended before the outermost frame.
bool unwind(const AddressSpace& space, Registers registers, std::string_view stack,
            std::vector<std::uint64_t>& addresses, UnwindOptions options = {});

/// The return address, if the code at the program counter has not stored its link register. A chain of frame pointers
/// then lacks this caller.
std::optional<std::uint64_t> return_in_link_register(const AddressSpace& space, const Registers& registers);

}  // namespace profkit
