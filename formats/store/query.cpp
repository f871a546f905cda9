#include "formats/store/query.h"

#include "formats/store/schema.h"
#include "formats/store/store.h"
#include "libanalysis/support/regex.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

std::string_view text_of(sqlite3_value* value) {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return {bytes, static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

void regexp(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  if (sqlite3_value_type(values[0]) == SQLITE_NULL || sqlite3_value_type(values[1]) == SQLITE_NULL) return;
  try {
    const auto* known = static_cast<const Regex*>(sqlite3_get_auxdata(context, 0));
    auto compiled = known != nullptr ? nullptr : std::make_unique<Regex>(text_of(values[0]));
    sqlite3_result_int(context, (known != nullptr ? *known : *compiled).is_in(text_of(values[1])) ? 1 : 0);
    if (compiled)
      sqlite3_set_auxdata(context, 0, compiled.release(), [](void* regex) { delete static_cast<Regex*>(regex); });
  } catch (const std::exception& error) {
    sqlite3_result_error(context, error.what(), -1);
  }
}

int allow_only_reading(void* /*state*/, int action, const char*, const char*, const char*, const char*) {
  const bool reads =
      action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_FUNCTION || action == SQLITE_RECURSIVE;
  return reads ? SQLITE_OK : SQLITE_DENY;
}

db::Statement prepare(const db::Connection& connection, const std::string& sql) {
  connection.check(sqlite3_create_function(connection.get(), "regexp", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                                           regexp, nullptr, nullptr));
  // SQLite sets up a table function on first use, by an update that the authorizer would refuse.
  connection.execute("SELECT * FROM json_each('[]'), json_tree('[]')");
  sqlite3_set_authorizer(connection.get(), allow_only_reading, nullptr);
  try {
    std::string_view rest;
    db::Statement statement(connection, sql, &rest);
    if (statement.get() == nullptr) connection.fail("it is empty");
    if (sqlite3_stmt_readonly(statement.get()) == 0) connection.fail("only SELECT is allowed");
    if (db::Statement(connection, rest).get() != nullptr) connection.fail("only one statement is allowed");
    return statement;
  } catch (const Error& error) {
    const std::string_view cause = error.what();
    if (contains(cause, "not authorized") || contains(cause, "cannot modify"))
      connection.fail("only SELECT is allowed");
    if (!contains(cause, "no such table")) throw;
    throw Error(std::string(cause) +
                "; the views are profiles, metrics, objects, functions, calls, hidden_calls, lines, jumps, stacks, "
                "samples and labels");
  }
}

DataTable rows_of(db::Statement statement) {
  DataTable table;
  const int count = sqlite3_column_count(statement.get());
  for (int column = 0; column < count; ++column) table.add_column(sqlite3_column_name(statement.get(), column));
  while (statement.next()) {
    for (int column = 0; column < count; ++column) {
      const int type = sqlite3_column_type(statement.get(), column);
      Datum& cell = table.cells.emplace_back();
      if (type == SQLITE_INTEGER) cell = statement.number(column);
      if (type == SQLITE_FLOAT) cell = sqlite3_column_double(statement.get(), column);
      if (type == SQLITE_TEXT || type == SQLITE_BLOB) cell = table.keep(statement.text(column));
    }
  }
  return table;
}

db::Connection copy_in_memory(const db::Connection& original, const std::string& name) {
  db::Connection copy = db::Connection::in_memory(name);
  sqlite3_backup* const backup = sqlite3_backup_init(copy.get(), "main", original.get(), "main");
  if (backup == nullptr) copy.fail(sqlite3_errmsg(copy.get()));
  sqlite3_backup_step(backup, -1);
  copy.check(sqlite3_backup_finish(backup));
  return copy;
}

db::Connection blank_database() {
  db::Connection connection = db::Connection::in_memory("the query");
  connection.execute("PRAGMA journal_mode = OFF; BEGIN");
  db::create_schema(connection);
  return connection;
}

}  // namespace

Query::Query(std::string sql) : sql_(std::move(sql)) {
  const db::Connection connection = blank_database();
  prepare(connection, sql_);
  const auto note_table = [](void* tables, int action, const char* table, const char*, const char*, const char*) {
    if (action == SQLITE_READ && table != nullptr) static_cast<decltype(tables_)*>(tables)->emplace(table);
    return SQLITE_OK;
  };
  sqlite3_set_authorizer(connection.get(), note_table, &tables_);
  const db::Statement again(connection, sql_);
}

Detail Query::needed_detail() const {
  const bool has_samples =
      tables_.contains("sample_rows") || tables_.contains("stack_rows") || tables_.contains("label_rows");
  if (!has_samples && !tables_.contains("graph_rows") && !tables_.contains("frame_rows") && !needs_hidden_costs())
    return kFunctionsOnly;
  // Instructions make ten times the rows. SQLite reports all columns of a view as read, so only the text can tell.
  const bool may_see_instructions = Regex(R"((?i)address|jump|natural|\*)").is_in(sql_);
  return {.only_lines = !may_see_instructions};
}

DataTable Query::run(const std::string& path) const {
  Input input = Input::open(path);
  const db::Connection connection = db::open_for_reading(input);
  if (db::version_of(connection) == db::kFormatVersion) return rows_of(prepare(connection, sql_));
  // A query must not change the file.
  const db::Connection upgraded = copy_in_memory(connection, input.name());
  db::upgrade(upgraded, [&](std::string_view table) { return tables_.contains(table); });
  return rows_of(prepare(upgraded, sql_));
}

DataTable Query::run(const std::vector<NamedProfile>& profiles) const {
  const db::Connection connection = blank_database();
  for (const auto& [profile, name, origin] : profiles) {
    db::store(connection, *profile, {name, origin}, [&](std::string_view table) { return tables_.contains(table); });
  }
  return rows_of(prepare(connection, sql_));
}

}  // namespace profkit
