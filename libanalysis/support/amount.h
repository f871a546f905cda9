#pragma once

#include <string_view>

namespace profkit {

/// A limit on cost: "2.5%" of some total, or "1000000" in the metric's unit.
struct Amount {
  /// Throws unless `text` is one, and not negative.
  static Amount parse(std::string_view text);

  double of(double total) const { return is_percent ? number / 100 * total : number; }

  double number = 0;
  bool is_percent = false;
  bool operator==(const Amount&) const = default;
};

}  // namespace profkit
