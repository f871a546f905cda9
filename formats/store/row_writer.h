#pragma once

#include "formats/store/rows.h"
#include "formats/store/sqlite.h"

namespace profkit::db {

/// Inserts rows of one kind.
template <typename Row>
class RowWriter {
 public:
  /// `profile` is that of the rows. A row of the profiles themselves has none, and gets the next id.
  RowWriter(const Connection& connection, std::optional<std::int64_t> profile)
      : insert_(connection, statement(profile)) {}

  void operator()(Row row) {
    insert_.with();
    int index = 0;
    row.columns([&](ColumnName /*name*/, const auto& value) { bind(++index, value); });
    insert_.next();
  }

 private:
  static std::string statement(std::optional<std::int64_t> profile) {
    std::string names = profile ? "profile" : "id";
    std::string values = profile ? std::to_string(*profile) : "NULL";
    Row().columns([&](ColumnName column, const auto& /*value*/) {
      names.append(", ").append(column.name);
      values += ", ?";
    });
    return "INSERT INTO " + std::string(Row::kTable.name) + " (" + names + ") VALUES (" + values + ")";
  }

  template <typename Value>
  void bind(int index, const Value& value) {
    insert_.bind(index, value);
  }
  template <typename... Flags>
  void bind(int index, const std::tuple<Flags&...>& flags) {
    insert_.bind(index, as_number(flags));
  }

  Statement insert_;
};

}  // namespace profkit::db
