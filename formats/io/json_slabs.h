#pragma once

// JSLB, a container for JSON whose long arrays of numbers are kept in binary. In the JSON, {"$s": 3} stands for the
// fourth slab.

#include <cstdint>
#include <string_view>
#include <vector>

namespace profkit {

struct Slab {
  enum class Type : std::uint32_t { i8, u8, i16, u16, i32, u32, f32, f64, i64, u64, json };

  Type type;
  std::string_view bytes;  ///< Numbers are little-endian.
};

struct Slabs {
  static bool begin(std::string_view head);
  /// Throws unless `file` is a whole container. It must outlive the slabs.
  explicit Slabs(std::string_view file);

  std::vector<Slab> all;
  std::size_t root = 0;
};

}  // namespace profkit
