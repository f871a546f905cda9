#pragma once

#include "formats/native/address_set.h"
#include "formats/native/code.h"
#include "formats/native/source_map.h"
#include "libanalysis/model/profile.h"

namespace profkit {

/// One object of a call graph, and what its binary says of it.
struct GraphObject {
  ObjectId id{};
  Code* code = nullptr;
  bool wants_inlined = false;
  /// Each function with the address at which it is entered, if that is known.
  std::vector<std::pair<FunctionId, std::uint64_t>> functions{};
  /// The rows with addresses that are to be looked up.
  std::vector<std::uint32_t> self_rows{}, arc_rows{};

  bool fits = false;
  bool is_other_build = false;  ///< If it is neither, the recording says too little.
  AddressSet addresses{};
  SourceMap map{};

  const SourceMap::Place& place_at(std::uint64_t address) const { return map.places[addresses.index_of(address)]; }
};

/// Fills in the last four members. It changes nothing else, so objects can be read side by side.
void read_binary(GraphObject& object, const Profile& profile, bool reads_debug_info);

}  // namespace profkit
