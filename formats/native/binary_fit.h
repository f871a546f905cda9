#pragma once

// Whether a binary is the one that was recorded, where no build id says so.

#include <optional>
#include <span>
#include <string_view>

#include "formats/common/binary_index.h"
#include "formats/native/binary.h"

namespace profkit {

/// What a recording says of an address.
struct Clue {
  std::uint64_t address = 0;
  std::string_view name{};  ///< Of its function, if that has one.
  bool is_start = false;    ///< The function begins there. Otherwise an instruction does, or a call ends just after.
};

struct Fit {
  std::optional<AddressKind> kind{};  ///< The way of counting addresses by which it fits.
  bool is_contradicted = false;       ///< If there is neither, the file is missing or the clues are too few.
};

/// `usual` is tried first. A file with the recorded build id always fits. One below a root that the user gave needs
/// only not to contradict the clues.
Fit fit_binary(Binary& binary, std::span<const Clue> clues, AddressKind usual);

/// Whether a recorder's name for a function may stand for this symbol. Each spells names in its own way.
bool may_be_named(std::string_view symbol, std::string_view name);

}  // namespace profkit
