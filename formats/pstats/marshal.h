#pragma once

#include <string_view>
#include <vector>

#include <span>

#include "libanalysis/support/column.h"

namespace profkit::pstats {

/// What Python's `marshal` wrote, as far as profiles use it: numbers, texts, tuples and dictionaries.
class Marshalled {
 public:
  using Id = std::uint32_t;

  /// `bytes` must outlive it. Throws unless they hold exactly one value.
  explicit Marshalled(std::string_view bytes);

  static constexpr Id kRoot = 0;

  // Each throws for a value of another kind.
  double number(Id id) const;
  std::string_view text(Id id) const;
  /// Of a tuple. A dictionary has its keys and values in turn.
  std::span<const Id> items(Id id) const;

  bool is_number(Id id) const { return values_[id].kind == Kind::number; }

 private:
  class Parser;
  enum class Kind : std::uint8_t { number, text, items };
  struct Value {
    Kind kind;
    std::uint32_t size = 0;
    union {
      double number;
      std::size_t start;  // among the bytes, or the items
    };
  };

  const Value& value(Id id, Kind wanted) const;

  std::string_view bytes_;
  Column<Value, Id> values_;
  Column<Id> items_;
};

}  // namespace profkit::pstats
