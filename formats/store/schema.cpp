#include "formats/store/schema.h"

#include <fmt/format.h>

#include <filesystem>

#include "formats/store/rows.h"
#include "libanalysis/support/text.h"

namespace profkit::db {
namespace {

template <typename Value>
constexpr std::string_view kTypeName = std::is_convertible_v<Value, std::optional<Text>> ? "TEXT" : "INTEGER";

template <typename Row>
std::string table_definition(Row row) {
  constexpr Table kTable = Row::kTable;
  std::string columns;
  row.columns([&]<typename Value>(ColumnName column, const Value& /*value*/) {
    columns += fmt::format("{} {}, ", column.name, kTypeName<Value>);
  });
  if (std::is_same_v<Row, ProfileRow>)
    return fmt::format("CREATE TABLE {} (id INTEGER PRIMARY KEY AUTOINCREMENT, {}UNIQUE ({}));", kTable.name, columns,
                       kTable.key);
  // SQLite advises against WITHOUT ROWID for long rows.
  return fmt::format("CREATE TABLE {} (profile INTEGER, {}{} (profile, {})){};", kTable.name, columns,
                     kTable.has_long_rows ? "UNIQUE" : "PRIMARY KEY", kTable.key,
                     kTable.has_long_rows ? "" : " WITHOUT ROWID");
}

template <typename Row>
std::string columns_added_after(std::int64_t version, Row row) {
  if (Row::kTable.since > version) return table_definition(row);
  std::string statements;
  row.columns([&]<typename Value>(ColumnName column, const Value& /*value*/) {
    if (column.since > version)
      statements += fmt::format("ALTER TABLE {} ADD COLUMN {} {};", Row::kTable.name, column.name, kTypeName<Value>);
  });
  return statements;
}

// The views are the documented interface. A CROSS JOIN fixes the order, where SQLite's own choice can take quadratic
// time.
constexpr std::string_view kViews = R"(
CREATE VIEW named_function_rows AS
  SELECT f.profile, f.id, n.text AS name, o.text AS object, s.text AS file FROM function_rows f
  CROSS JOIN text_rows n ON n.profile = f.profile AND n.kind = 0 AND n.id = f.name
  LEFT JOIN text_rows o ON o.profile = f.profile AND o.kind = 1 AND o.id = f.object
  LEFT JOIN text_rows s ON s.profile = f.profile AND s.kind = 2 AND s.id = f.file;
CREATE VIEW named_label_rows AS
  SELECT l.profile, l.label_set, k.text AS key, iif(l.text = 0, l.number, v.text) AS value FROM label_rows l
  JOIN text_rows k ON k.profile = l.profile AND k.kind = 0 AND k.id = l.key
  JOIN text_rows v ON v.profile = l.profile AND v.kind = 0 AND v.id = l.text;

CREATE VIEW caveat_rows AS
  SELECT id AS profile, {caveats} FROM profile_rows p;

CREATE VIEW profiles AS
  SELECT id, name, origin, imported, format, body, command,
    (SELECT coalesce(group_concat(text, ' '), '') FROM note_rows WHERE profile = p.id AND is_pass) AS passes,
    nullif(duration, 0) AS duration
  FROM profile_rows p;
CREATE VIEW metrics AS
  SELECT p.name AS profile, m.name, m.unit, m.total, m.is_default, m.description, c.has_total AS total_estimated
  FROM profile_rows p JOIN metric_rows m ON m.profile = p.id JOIN caveat_rows c ON c.profile = p.id;
CREATE VIEW objects AS
  SELECT p.name AS profile, o.text AS object,
    (SELECT iif(count(DISTINCT b.text) = 1, min(b.text), '') FROM mapping_rows m
     JOIN text_rows b ON b.profile = m.profile AND b.kind = 0 AND b.id = m.build_id
     WHERE m.profile = p.id AND m.object = o.id AND m.build_id > 0) AS build_id
  FROM profile_rows p JOIN text_rows o ON o.profile = p.id AND o.kind = 1 AND o.id > 0;
CREATE VIEW functions AS
  SELECT p.name AS profile, f.name, f.object, f.file, m.name AS metric,
    json_extract(t.self, '$[' || m.id || ']') AS self, json_extract(t.inclusive, '$[' || m.id || ']') AS inclusive,
    t.calls, t.self_estimated OR m.name GLOB '*{guessed}' AS self_estimated,
    json_extract(t.inclusive_estimated, '$[' || m.id || ']') AS inclusive_estimated, f.id
  FROM profile_rows p JOIN metric_rows m ON m.profile = p.id JOIN function_totals t ON t.profile = p.id
  CROSS JOIN named_function_rows f ON f.profile = p.id AND f.id = t.function;
CREATE VIEW calls AS
  SELECT p.name AS profile, a.name AS caller, a.object AS caller_object, b.name AS callee, b.object AS callee_object,
    m.name AS metric, json_extract(t.costs, '$[' || m.id || ']') AS cost, t.calls,
    t.estimated OR m.name GLOB '*{guessed}' AS estimated,
    a.id AS caller_id, b.id AS callee_id, json_extract(coalesce(t.inclusive, t.costs), '$[' || m.id || ']') AS inclusive,
    coalesce(json_extract(t.inclusive_estimated, '$[' || m.id || ']'), t.estimated) AS inclusive_estimated
  FROM profile_rows p JOIN metric_rows m ON m.profile = p.id JOIN call_totals t ON t.profile = p.id
  CROSS JOIN named_function_rows a ON a.profile = p.id AND a.id = t.caller
  CROSS JOIN named_function_rows b ON b.profile = p.id AND b.id = t.callee;
CREATE VIEW stacks AS
  SELECT p.name AS profile, s.id AS stack, e.key AS depth, e.key + 1 = json_array_length(s.frames) AS is_leaf,
    f.name, f.object, f.file, r.line, r.address, r.inlined, f.id AS function_id
  FROM profile_rows p JOIN stack_rows s ON s.profile = p.id JOIN json_each(s.frames) e
  CROSS JOIN frame_rows r ON r.profile = p.id AND r.id = e.value
  CROSS JOIN named_function_rows f ON f.profile = p.id AND f.id = r.function;
CREATE VIEW samples AS
  SELECT p.name AS profile, s.id AS sample, s.stack, s.time, s.label_set, m.name AS metric,
    json_extract(s.costs, '$[' || m.id || ']') AS value,
    (SELECT has_paths FROM caveat_rows WHERE profile = p.id) OR m.name GLOB '*{guessed}' AS estimated
  FROM profile_rows p JOIN metric_rows m ON m.profile = p.id AND m.terms IS NULL
  JOIN sample_rows s ON s.profile = p.id;
CREATE VIEW labels AS
  SELECT p.name AS profile, l.label_set, l.key, l.value FROM profile_rows p JOIN named_label_rows l ON l.profile = p.id;
CREATE VIEW lines AS
  SELECT p.name AS profile, f.name, f.object, s.text AS file, json_extract(e.value, '$[{line}]') AS line,
    json_extract(e.value, '$[{address}]') AS address, m.name AS metric,
    json_extract(e.value, '$[' || ({costs} + m.id) || ']') AS self,
    json_extract(e.value, '$[{marks}]') > 0 OR n.estimated & {guessed_lines} > 0
      OR (SELECT has_self FROM caveat_rows WHERE profile = p.id) OR m.name GLOB '*{guessed}' AS estimated, n.label_set
  FROM profile_rows p JOIN metric_rows m ON m.profile = p.id AND m.terms IS NULL
  JOIN graph_rows g ON g.profile = p.id AND g.kind = 0 JOIN json_each(g.rows) e
  CROSS JOIN node_rows n ON n.profile = p.id AND n.id = json_extract(e.value, '$[{node}]')
  CROSS JOIN named_function_rows f ON f.profile = p.id AND f.id = n.function
  CROSS JOIN text_rows s ON s.profile = p.id AND s.kind = 2 AND s.id = json_extract(e.value, '$[{file}]')
  UNION ALL
  SELECT p.name, f.name, f.object, t.text, r.line, r.address, m.name, json_extract(s.costs, '$[' || m.id || ']'),
    (SELECT has_self FROM caveat_rows WHERE profile = p.id) OR m.name GLOB '*{guessed}', s.label_set
  FROM profile_rows p JOIN metric_rows m ON m.profile = p.id AND m.terms IS NULL
  JOIN stack_rows k ON k.profile = p.id
  CROSS JOIN frame_rows r ON r.profile = p.id AND r.id = json_extract(k.frames, '$[#-1]')
  CROSS JOIN named_function_rows f ON f.profile = p.id AND f.id = r.function
  CROSS JOIN text_rows t ON t.profile = p.id AND t.kind = 2 AND t.id = r.file
  CROSS JOIN sample_rows s ON s.profile = p.id AND s.stack = k.id;

CREATE VIEW hidden_calls AS
  SELECT p.name AS profile, a.name AS caller, a.object AS caller_object, s.text AS file, h.line, b.name AS callee,
    b.object AS callee_object, m.name AS metric, json_extract(h.costs, '$[' || m.id || ']') AS cost,
    h.estimated OR (SELECT has_paths FROM caveat_rows WHERE profile = p.id) OR m.name GLOB '*{guessed}' AS estimated
  FROM profile_rows p JOIN metric_rows m ON m.profile = p.id AND m.terms IS NULL JOIN hidden_rows h ON h.profile = p.id
  CROSS JOIN named_function_rows a ON a.profile = p.id AND a.id = h.function
  CROSS JOIN named_function_rows b ON b.profile = p.id AND b.id = h.callee
  CROSS JOIN text_rows s ON s.profile = p.id AND s.kind = 2 AND s.id = h.file;

CREATE VIEW jumps AS
  SELECT p.name AS profile, f.name, f.object, json_extract(e.value, '$[{jump_address}]') AS address,
    json_extract(e.value, '$[#-1]') AS target, json_extract(e.value, '$[{conditional}]') AS conditional,
    json_extract(e.value, '$[{executed}]') AS executed, json_extract(e.value, '$[{taken}]') AS taken
  FROM profile_rows p JOIN graph_rows g ON g.profile = p.id AND g.kind = 2 JOIN json_each(g.rows) e
  CROSS JOIN node_rows n ON n.profile = p.id AND n.id = json_extract(e.value, '$[{from}]')
  CROSS JOIN named_function_rows f ON f.profile = p.id AND f.id = n.function;
)";

std::string view_definitions() {
  std::string caveats;
  for (const Caveat& caveat : kCaveats) {
    caveats += fmt::format("{}EXISTS (SELECT 1 FROM note_rows WHERE profile = p.id AND text = '{}') AS has_{}",
                           caveats.empty() ? "" : ", ", caveat.sentence, caveat.key);
  }
  const auto place = place_of_field<SelfCost>;
  const auto jump = place_of_field<Jump>;
  NodeRow guessed{.node = {.has_guessed_lines = true}};
  return fmt::format(fmt::runtime(kViews), fmt::arg("caveats", caveats), fmt::arg("node", place("node")),
                     fmt::arg("marks", place("marks")), fmt::arg("file", place("file")),
                     fmt::arg("line", place("line")), fmt::arg("address", place("address")),
                     fmt::arg("costs", place("costs")), fmt::arg("from", jump("from")),
                     fmt::arg("jump_address", jump("address")), fmt::arg("conditional", jump("conditional")),
                     fmt::arg("executed", jump("executed")), fmt::arg("taken", jump("taken")),
                     fmt::arg("guessed", kEstimatedEnding), fmt::arg("guessed_lines", as_number(guessed.marks())));
}

std::int64_t number_from(const Connection& connection, std::string_view query) {
  Statement statement(connection, query);
  statement.next();
  return statement.number(0);
}

Connection open_bytes(Input& input) {
  const Column<char> bytes = input.read_all();
  Connection connection = Connection::in_memory(input.name());
  auto* const copy = static_cast<unsigned char*>(sqlite3_malloc64(bytes.size() + 1));
  if (copy == nullptr) throw std::bad_alloc();
  std::copy(bytes.begin(), bytes.end(), copy);
  const auto size = static_cast<sqlite3_int64>(bytes.size());
  connection.check(sqlite3_deserialize(connection.get(), "main", copy, size, size,
                                       SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_READONLY));
  return connection;
}

}  // namespace

std::int64_t version_of(const Connection& connection) { return number_from(connection, "PRAGMA user_version"); }

void create_schema(const Connection& connection) {
  std::string statements = table_definition(ProfileRow());
  for_each_part_table([&](auto row) { statements += table_definition(row); });
  connection.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {};{}{}", kApplicationId,
                                 kFormatVersion, statements, view_definitions()));
}

void upgrade_schema(const Connection& connection) {
  const std::int64_t version = version_of(connection);
  std::string statements = columns_added_after(version, ProfileRow());
  for_each_part_table([&](auto row) { statements += columns_added_after(version, row); });
  // The user's own views stay.
  const std::string views = view_definitions();
  for (std::string_view rest = views; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    if (take_prefix(line, "CREATE VIEW ")) statements += fmt::format("DROP VIEW IF EXISTS {};", take_word(line));
  }
  connection.execute(fmt::format("{}{}PRAGMA user_version = {};", statements, views, kFormatVersion));
}

bool check_schema(const Connection& connection) {
  const std::int64_t application = number_from(connection, "PRAGMA application_id");
  if (application == 0 && number_from(connection, "SELECT count(*) FROM sqlite_schema") == 0) return false;
  if (application != kApplicationId) connection.fail("it is an SQLite file of another program, not a profkit database");
  if (const std::int64_t version = version_of(connection); version < 1 || version > kFormatVersion) {
    connection.fail(fmt::format("it has format version {}, and this profkit reads only up to {}; use a newer one",
                                version, kFormatVersion));
  }
  return true;
}

Connection open_for_reading(Input& input) {
  // With leave to write, SQLite can undo an import that was killed. It does without if the file is protected.
  Connection connection = input.is_plain_file()
                              ? Connection(std::filesystem::absolute(input.name()), SQLITE_OPEN_READWRITE, input.name())
                              : open_bytes(input);
  connection.execute("PRAGMA query_only = ON; BEGIN");
  if (!check_schema(connection)) connection.fail("the database is empty");
  return connection;
}

}  // namespace profkit::db
