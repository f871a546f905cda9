#pragma once

#include <string_view>

namespace profkit {

/// How a recorder counts the addresses within an object.
enum class AddressKind {
  offset,    ///< From the start of the file: perf, pprof.
  linked,    ///< As the linker gave them: callgrind.
  relative,  ///< From the first address that is loaded: samply.
};

/// Tells a reader which addresses to keep although the job needs no positions, so that they can be named afterwards.
class BinaryIndex {
 public:
  virtual ~BinaryIndex() = default;

  /// Whether the object's nameless code might get names.
  virtual bool has_binary(std::string_view object) = 0;

  /// Offers the object's cost by instruction, as it was recorded. Returns whether its inlined frames will be sought.
  virtual bool offer_instructions(std::string_view object) = 0;
};

}  // namespace profkit
