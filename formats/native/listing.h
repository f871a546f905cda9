#pragma once

#include "formats/native/binary_fit.h"
#include "formats/native/disassembler.h"
#include "formats/native/symbolizer.h"

namespace profkit {

/// All instructions of the functions that some addresses lie in.
struct Listing {
  std::vector<Instruction> instructions;  ///< By address. Calls and jumps to other functions name them.
  Locations locations;                    ///< For each.
};

/// The binary can be disassembled. The addresses are sorted, and as linked. `known_starts` are those of them at which
/// an instruction surely begins.
Listing list_functions_at(Binary& binary, std::span<const std::uint64_t> addresses,
                          std::span<const std::uint64_t> known_starts);

}  // namespace profkit
