#pragma once

#include "formats/native/elf_file.h"
#include "formats/native/unwind_rule.h"

namespace profkit {

/// From the exception tables of 32-bit Arm. They describe a function's body, but not its first and last instructions.
UnwindRule exidx_rule_at(const ElfFile& file, std::uint64_t address);

}  // namespace profkit
