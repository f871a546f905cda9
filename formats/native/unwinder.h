#pragma once

#include <array>
#include <cstdint>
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

/// The general registers of x86-64, in DWARF's order.
struct Registers {
  enum Name { rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8, r9, r10, r11, r12, r13, r14, r15, rip };
  static constexpr std::size_t kCount = rip + 1;

  std::array<std::uint64_t, kCount> values{};
};

/// Walks an x86-64 stack by its call frame information, or by the frame pointer where there is none. `stack` is a copy
/// of the memory from `rsp` up, and nothing else is read. Appends an address in each frame's current instruction,
/// innermost first: for a caller that is its return address less one. Returns false if the walk ended before the
/// outermost frame.
bool unwind(const AddressSpace& space, Registers registers, std::string_view stack,
            std::vector<std::uint64_t>& addresses);

}  // namespace profkit
