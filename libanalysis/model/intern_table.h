#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "libanalysis/support/column.h"

namespace profkit {

/// A row with its hash, which another thread can work out ahead.
template <typename Row>
struct Hashed {
  Hashed() = default;
  explicit Hashed(const Row& given);

  Row row{};
  std::uint32_t hash = 0;
};
using HashedText = Hashed<std::string_view>;

/// A table in which equal rows have one id. Ids count up in the order of first appearance.
/// Its members are compiled in intern_table.cpp, which keeps the hash map out of the public headers.
template <typename Row, typename Id>
class InternTable {
 public:
  InternTable();
  InternTable(const InternTable& other);
  InternTable(InternTable&& other) noexcept;
  InternTable& operator=(InternTable other) noexcept;
  ~InternTable();

  /// A table of string views copies the text, and views of it stay valid for the table's life.
  Id intern(const Row& row);
  Id intern_hashed(const Hashed<Row>& hashed);

  /// Spares the growing, where the number of rows is about known.
  void reserve(std::size_t count);

  const Row& operator[](Id id) const { return rows_[id]; }
  const Row* begin() const { return rows_.begin(); }
  const Row* end() const { return rows_.end(); }
  std::size_t size() const { return rows_.size(); }
  IdRange<Id> ids() const { return rows_.ids(); }

 private:
  struct Index;

  Column<Row, Id> rows_;
  std::unique_ptr<Index> index_;
};

}  // namespace profkit
