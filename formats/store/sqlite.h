#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "libanalysis/support/error.h"

// A thin layer over SQLite's C interface. Its errors name the database.
namespace profkit::db {

class Connection {
 public:
  /// `name` is for messages.
  Connection(const std::string& path, int flags, std::string name);
  static Connection in_memory(std::string name) { return {":memory:", SQLITE_OPEN_READWRITE, std::move(name)}; }

  sqlite3* get() const { return handle_.get(); }
  void execute(const std::string& statements) const {
    check(sqlite3_exec(get(), statements.c_str(), nullptr, nullptr, nullptr));
  }
  void check(int status) const;
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close_v2};
  std::string name_;
};

class Statement {
 public:
  /// If `rest` is given, it gets what follows the first statement.
  Statement(const Connection& connection, std::string_view sql, std::string_view* rest = nullptr);

  /// Starts it anew. Texts must live until it is done.
  template <typename... Values>
  Statement& with(const Values&... values) {
    sqlite3_reset(get());
    [[maybe_unused]] int index = 0;
    (bind(++index, values), ...);
    return *this;
  }
  template <typename... Values>
  void run(const Values&... values) {
    with(values...).next();
  }

  /// Moves to the next row, if there is one.
  bool next() {
    const int status = sqlite3_step(get());
    if (status != SQLITE_ROW && status != SQLITE_DONE) connection_.check(status);
    return status == SQLITE_ROW;
  }

  template <typename Number = std::int64_t>
  Number number(int column) const {
    return static_cast<Number>(sqlite3_column_int64(get(), column));
  }
  std::string_view text(int column) const {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(get(), column));
    return {bytes != nullptr ? bytes : "", static_cast<std::size_t>(sqlite3_column_bytes(get(), column))};
  }

  bool is_null(int column) const { return sqlite3_column_type(get(), column) == SQLITE_NULL; }
  sqlite3_stmt* get() const { return handle_.get(); }

  template <typename Value>
  void bind(int index, const Value& value) {
    if constexpr (std::is_convertible_v<Value, std::string_view>) {
      const std::string_view view = value;
      connection_.check(
          sqlite3_bind_text64(get(), index, view.empty() ? "" : view.data(), view.size(), SQLITE_STATIC, SQLITE_UTF8));
    } else {
      sqlite3_bind_int64(get(), index, static_cast<std::int64_t>(value));
    }
  }
  template <typename Value>
  void bind(int index, const std::optional<Value>& value) {
    value ? bind(index, *value) : static_cast<void>(sqlite3_bind_null(get(), index));
  }

 private:
  const Connection& connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_{nullptr, sqlite3_finalize};
};

}  // namespace profkit::db
