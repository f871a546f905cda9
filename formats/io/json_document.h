#pragma once

#include <optional>
#include <span>

#include "formats/io/input.h"
#include "libanalysis/model/costs.h"
#include "libanalysis/model/ids.h"
#include "libanalysis/model/intern_table.h"

namespace profkit {

class JsonDocument;

/// A value in a document. What is missing is null, and null is an empty array, object or text.
/// Asking for any other wrong type throws.
class Json {
 public:
  Json() = default;

  bool is_null() const { return kind() == Kind::null; }
  bool is_text() const { return kind() == Kind::text; }
  bool is_array() const { return kind() == Kind::array; }
  bool is_object() const { return kind() == Kind::object; }
  bool is_number() const { return kind() == Kind::small || kind() == Kind::large || kind() == Kind::real; }
  bool is_true() const { return kind() == Kind::truth && payload() != 0; }

  std::string_view text() const;
  double number() const;
  /// The number times `factor`, rounded.
  std::int64_t integer(std::int64_t factor = 1) const {
    return kind() == Kind::small ? multiply_cost(std::int64_t{payload()} - 1, factor) : large_integer(factor);
  }
  std::int64_t integer_or(std::int64_t otherwise) const { return is_null() ? otherwise : integer(); }
  /// A row of a table of `count` rows, or nothing for null or -1. `table` names it in the error.
  std::optional<std::size_t> row_in(std::size_t count, std::string_view table) const {
    const std::int64_t row = integer_or(-1);
    if (row == -1) return std::nullopt;
    if (static_cast<std::size_t>(row) >= count) fail_in(table);
    return row;
  }

  std::size_t size() const { return children(Kind::array).size(); }
  IdRange<std::size_t> rows() const { return IdRange<std::size_t>(size()); }
  Json operator[](std::size_t row) const {
    const std::span<const std::uint32_t> cells = children(Kind::array);
    return row < cells.size() ? Json(document_, cells[row]) : Json();
  }
  Json operator[](std::string_view key) const;
  std::vector<std::pair<std::string_view, Json>> members() const;

  /// Equal texts and equal small numbers are. Any other value is equal only to itself.
  bool operator==(const Json&) const = default;

 private:
  friend class JsonDocument;
  enum class Kind : std::uint32_t { null, truth, small, large, real, text, array, object };
  static constexpr int kKindBits = 3;

  Json(const JsonDocument* document, std::uint32_t cell) : document_(document), cell_(cell) {}

  Kind kind() const { return static_cast<Kind>(cell_ & ((1U << kKindBits) - 1)); }
  std::uint32_t payload() const { return cell_ >> kKindBits; }
  inline std::span<const std::uint32_t> children(Kind wanted) const;
  std::int64_t large_integer(std::int64_t factor) const;
  [[noreturn]] void fail_as(Kind wanted) const;
  [[noreturn]] void fail_in(std::string_view table) const;

  const JsonDocument* document_ = nullptr;
  std::uint32_t cell_ = 0;
};

/// JSON in four bytes for most values. Profiles are mostly small numbers, for which the libraries' own documents take
/// several times the size of the text.
class JsonDocument {
 public:
  /// A program that appends to an array as it runs need not close it.
  enum class End { closed, array_may_be_open };

  /// Reads JSON, or a JSLB container. Members with one of the `unwanted` keys are left out.
  explicit JsonDocument(Input& input, std::initializer_list<std::string_view> unwanted = {}, End end = End::closed);

  Json root() const { return {this, root_}; }

 private:
  friend class Json;
  class Builder;

  std::uint32_t root_ = 0;
  Column<std::uint32_t> cells_;  // the children of all containers; an object's are key, value, key...
  Column<std::uint32_t> starts_ = Column<std::uint32_t>(1);
  Column<std::int64_t> integers_;
  Column<double> reals_;
  InternTable<std::string_view, StringId> texts_;
};

std::span<const std::uint32_t> Json::children(Kind wanted) const {
  if (is_null()) return {};
  if (kind() != wanted) fail_as(wanted);
  const std::uint32_t* cells = document_->cells_.begin();
  return {cells + document_->starts_[payload() - 1], cells + document_->starts_[payload()]};
}

/// Whether `head` begins a JSON object and has one of these keys somewhere.
bool is_json_with(std::string_view head, std::initializer_list<std::string_view> keys);

}  // namespace profkit
