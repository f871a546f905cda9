#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/native/elf_file.h"

namespace profkit {

struct Instruction {
  std::uint64_t address = 0;  ///< As linked.
  std::uint64_t size = 0;
  std::string text{};  ///< Empty for bytes that could not be decoded.
  bool is_call = false;
  std::optional<std::uint64_t> target{};  ///< Of a direct call or jump.
};

/// Whether the file has its code, and that is for x86 or AArch64.
bool can_disassemble(const ElfFile& file);

/// The instructions that begin from `start` up to but not at `end`. After an unknown one it goes on at the next of the
/// sorted `known_starts`.
std::vector<Instruction> disassemble(const ElfFile& file, std::uint64_t start, std::uint64_t end,
                                     std::span<const std::uint64_t> known_starts = {});

}  // namespace profkit
