#pragma once

#include "libanalysis/diff/matching.h"
#include "libanalysis/diff/pairing.h"

namespace profkit {

/// The functions of all runs on one side. The clones of a function are one.
struct Build {
  struct Unit {
    std::uint32_t object = 0;  ///< A path class, as is the next.
    std::uint32_t file = 0;
    std::string name{};
    std::string_view spelling{};  ///< The name in the profile, if it has only one there.

    bool is_address() const { return name.starts_with("0x"); }
  };

  std::vector<const Run*> runs;
  std::vector<Groups> groups;  ///< For each run: the unit of each function.
  std::vector<Unit> units;
};

/// Pairs the functions whose only name is their address, by their callers and callees where those leave no choice.
void pair_nameless(const Build& base, const Build& next, Pairing& pairing);

}  // namespace profkit
