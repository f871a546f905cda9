#include "formats/store/sqlite.h"

#include <fmt/format.h>

#include <cstring>

namespace profkit::db {

Connection::Connection(const std::string& path, int flags, std::string name) : name_(std::move(name)) {
  constexpr int kPatienceInMilliseconds = 600'000;  // for another process's import
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &handle, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  check(status);
  sqlite3_busy_timeout(handle, kPatienceInMilliseconds);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  // Otherwise a misspelt column in double quotes is silently a text.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
}

void Connection::check(int status) const {
  if (status == SQLITE_OK) return;
  if (status == SQLITE_NOMEM) throw std::bad_alloc();
  if (status == SQLITE_NOTADB) fail("it is not a profkit database");
  if (status == SQLITE_CORRUPT) fail("the database is cut off or damaged");
  const int cause = status == SQLITE_IOERR || status == SQLITE_CANTOPEN ? sqlite3_system_errno(get()) : 0;
  fail(cause != 0 ? fmt::format("{}: {}", sqlite3_errmsg(get()), std::strerror(cause)) : sqlite3_errmsg(get()));
}

void Connection::fail(std::string_view cause) const { throw Error(fmt::format("{}: {}", name_, cause)); }

Statement::Statement(const Connection& connection, std::string_view sql, std::string_view* rest)
    : connection_(connection) {
  sqlite3_stmt* handle = nullptr;
  const char* end = nullptr;
  connection.check(
      sqlite3_prepare_v2(connection.get(), sql.empty() ? "" : sql.data(), static_cast<int>(sql.size()), &handle, &end));
  handle_.reset(handle);
  if (rest != nullptr) *rest = sql.empty() ? sql : sql.substr(static_cast<std::size_t>(end - sql.data()));
}

}  // namespace profkit::db
