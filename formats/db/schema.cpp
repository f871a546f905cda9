#include "formats/db/schema.h"

#include <fmt/core.h>

#include <filesystem>

namespace profkit::db {
namespace {

// Ids count from 0 within a profile. "costs" and the like are JSON arrays, with one number for each metric: a row for
// each would make storing and loading several times slower.
constexpr std::string_view kTables = R"(
CREATE TABLE profile_rows (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, origin TEXT, imported TEXT, format TEXT, body TEXT,
  has_calls INTEGER, command TEXT, default_metric TEXT, start_time INTEGER, duration INTEGER, period INTEGER,
  period_name TEXT, period_unit TEXT, drop_frames TEXT, keep_frames TEXT);
CREATE TABLE note_rows (
  profile INTEGER, is_pass INTEGER, id INTEGER, text TEXT, PRIMARY KEY (profile, is_pass, id)) WITHOUT ROWID;
CREATE TABLE metric_rows (
  profile INTEGER, id INTEGER, name TEXT, unit TEXT, description TEXT, total INTEGER, is_default INTEGER,
  terms TEXT, -- of a derived metric: column, factor, ...
  PRIMARY KEY (profile, id)) WITHOUT ROWID;
CREATE TABLE text_rows (
  profile INTEGER, kind INTEGER, -- 0 for names and other strings, 1 for objects, 2 for files
  id INTEGER, text TEXT, UNIQUE (profile, kind, id));
CREATE TABLE mapping_rows (
  profile INTEGER, id INTEGER, object INTEGER, build_id INTEGER, start INTEGER, end INTEGER, file_offset INTEGER,
  has_functions INTEGER, has_files INTEGER, has_lines INTEGER, has_inlined_frames INTEGER,
  PRIMARY KEY (profile, id)) WITHOUT ROWID;
CREATE TABLE function_rows (
  profile INTEGER, id INTEGER, object INTEGER, file INTEGER, name INTEGER, linkage_name INTEGER, first_line INTEGER,
  kind INTEGER, nameless INTEGER, PRIMARY KEY (profile, id)) WITHOUT ROWID;
CREATE TABLE label_rows (
  profile INTEGER, label_set INTEGER, id INTEGER, key INTEGER, text INTEGER, unit INTEGER, number INTEGER,
  PRIMARY KEY (profile, label_set, id)) WITHOUT ROWID;
CREATE TABLE frame_rows (
  profile INTEGER, id INTEGER, function INTEGER, mapping INTEGER, file INTEGER, line INTEGER, address INTEGER,
  inlined INTEGER, PRIMARY KEY (profile, id)) WITHOUT ROWID;
CREATE TABLE stack_rows (
  profile INTEGER, id INTEGER, frames TEXT, -- outermost first
  PRIMARY KEY (profile, id)) WITHOUT ROWID;
CREATE TABLE sample_rows (
  profile INTEGER, stack INTEGER, id INTEGER, label_set INTEGER, time INTEGER, costs TEXT,
  PRIMARY KEY (profile, stack, id)) WITHOUT ROWID;
CREATE TABLE node_rows (
  profile INTEGER, id INTEGER, function INTEGER, level INTEGER, context INTEGER, label_set INTEGER, estimated INTEGER,
  PRIMARY KEY (profile, id)) WITHOUT ROWID;
CREATE TABLE graph_rows (
  profile INTEGER, kind INTEGER, id INTEGER, rows TEXT, -- a batch of arrays, which by kind hold:
  -- 0: node, estimated, file, line, address, costs
  -- 1: caller, callee, estimated, file, line, address, calls, entry line, entry address, costs
  -- 2: from, to, conditional, executed, taken, and file, line and address of the source and of the target
  UNIQUE (profile, kind, id));
CREATE TABLE function_totals (
  profile INTEGER, function INTEGER, calls INTEGER, self TEXT, inclusive TEXT, self_estimated INTEGER,
  inclusive_estimated TEXT, PRIMARY KEY (profile, function)) WITHOUT ROWID;
CREATE TABLE call_totals (
  profile INTEGER, caller INTEGER, callee INTEGER, calls INTEGER, estimated INTEGER, costs TEXT,
  PRIMARY KEY (profile, caller, callee)) WITHOUT ROWID;
)";

// What each later version adds to those of version 1.
constexpr std::string_view kUpgrades[kFormatVersion - 1] = {R"(
ALTER TABLE profile_rows ADD COLUMN doc_url TEXT;
ALTER TABLE mapping_rows ADD COLUMN has_offsets INTEGER;
ALTER TABLE mapping_rows ADD COLUMN debug_id INTEGER;
ALTER TABLE mapping_rows ADD COLUMN debug_name INTEGER;
ALTER TABLE mapping_rows ADD COLUMN debug_path INTEGER;
ALTER TABLE frame_rows ADD COLUMN is_folded INTEGER;
ALTER TABLE frame_rows ADD COLUMN source_column INTEGER;
)"};

// The views are the documented interface.
constexpr std::string_view kViews = R"(
CREATE VIEW named_function_rows AS
  SELECT f.profile, f.id, n.text AS name, o.text AS object, s.text AS file FROM function_rows f
  JOIN text_rows n ON n.profile = f.profile AND n.kind = 0 AND n.id = f.name
  LEFT JOIN text_rows o ON o.profile = f.profile AND o.kind = 1 AND o.id = f.object
  LEFT JOIN text_rows s ON s.profile = f.profile AND s.kind = 2 AND s.id = f.file;
CREATE VIEW named_label_rows AS
  SELECT l.profile, l.label_set, k.text AS key, iif(l.text = 0, l.number, v.text) AS value FROM label_rows l
  JOIN text_rows k ON k.profile = l.profile AND k.kind = 0 AND k.id = l.key
  JOIN text_rows v ON v.profile = l.profile AND v.kind = 0 AND v.id = l.text;

CREATE VIEW profiles AS
  SELECT id, name, origin, imported, format, body, command,
    (SELECT coalesce(group_concat(text, ' '), '') FROM note_rows WHERE profile = p.id AND is_pass) AS passes
  FROM profile_rows p;
CREATE VIEW metrics AS
  SELECT p.name AS profile, m.name, m.unit, m.total, m.is_default, m.description
  FROM profile_rows p JOIN metric_rows m ON m.profile = p.id;
CREATE VIEW functions AS
  SELECT p.name AS profile, f.name, f.object, f.file, m.name AS metric,
    json_extract(t.self, '$[' || m.id || ']') AS self, json_extract(t.inclusive, '$[' || m.id || ']') AS inclusive,
    t.calls, t.self_estimated, json_extract(t.inclusive_estimated, '$[' || m.id || ']') AS inclusive_estimated, f.id
  FROM profile_rows p JOIN metric_rows m ON m.profile = p.id JOIN function_totals t ON t.profile = p.id
  JOIN named_function_rows f ON f.profile = p.id AND f.id = t.function;
CREATE VIEW calls AS
  SELECT p.name AS profile, a.name AS caller, a.object AS caller_object, b.name AS callee, b.object AS callee_object,
    m.name AS metric, json_extract(t.costs, '$[' || m.id || ']') AS cost, t.calls, t.estimated,
    a.id AS caller_id, b.id AS callee_id
  FROM profile_rows p JOIN metric_rows m ON m.profile = p.id JOIN call_totals t ON t.profile = p.id
  JOIN named_function_rows a ON a.profile = p.id AND a.id = t.caller
  JOIN named_function_rows b ON b.profile = p.id AND b.id = t.callee;
CREATE VIEW stacks AS
  SELECT p.name AS profile, s.id AS stack, e.key AS depth, e.key + 1 = json_array_length(s.frames) AS is_leaf,
    f.name, f.object, f.file, r.line, r.address, r.inlined, f.id AS function_id
  FROM profile_rows p JOIN stack_rows s ON s.profile = p.id JOIN json_each(s.frames) e
  CROSS JOIN frame_rows r ON r.profile = p.id AND r.id = e.value
  CROSS JOIN named_function_rows f ON f.profile = p.id AND f.id = r.function;
CREATE VIEW samples AS
  SELECT p.name AS profile, s.id AS sample, s.stack, s.time, s.label_set, m.name AS metric,
    json_extract(s.costs, '$[' || m.id || ']') AS value
  FROM profile_rows p JOIN metric_rows m ON m.profile = p.id AND m.terms IS NULL
  JOIN sample_rows s ON s.profile = p.id;
CREATE VIEW labels AS
  SELECT p.name AS profile, l.label_set, l.key, l.value FROM profile_rows p JOIN named_label_rows l ON l.profile = p.id;
CREATE VIEW lines AS
  SELECT p.name AS profile, f.name, f.object, s.text AS file, json_extract(e.value, '$[3]') AS line,
    json_extract(e.value, '$[4]') AS address, m.name AS metric,
    json_extract(e.value, '$[' || (5 + m.id) || ']') AS self, json_extract(e.value, '$[1]') AS estimated
  FROM profile_rows p JOIN metric_rows m ON m.profile = p.id AND m.terms IS NULL
  JOIN graph_rows g ON g.profile = p.id AND g.kind = 0 JOIN json_each(g.rows) e
  CROSS JOIN node_rows n ON n.profile = p.id AND n.id = json_extract(e.value, '$[0]')
  CROSS JOIN named_function_rows f ON f.profile = p.id AND f.id = n.function
  CROSS JOIN text_rows s ON s.profile = p.id AND s.kind = 2 AND s.id = json_extract(e.value, '$[2]')
  UNION ALL
  SELECT p.name, f.name, f.object, t.text, r.line, r.address, m.name, json_extract(s.costs, '$[' || m.id || ']'), 0
  FROM profile_rows p JOIN metric_rows m ON m.profile = p.id AND m.terms IS NULL
  JOIN stack_rows k ON k.profile = p.id
  CROSS JOIN frame_rows r ON r.profile = p.id AND r.id = json_extract(k.frames, '$[#-1]')
  CROSS JOIN named_function_rows f ON f.profile = p.id AND f.id = r.function
  CROSS JOIN text_rows t ON t.profile = p.id AND t.kind = 2 AND t.id = r.file
  CROSS JOIN sample_rows s ON s.profile = p.id AND s.stack = k.id;
)";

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

void create_schema(const Connection& connection) {
  connection.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = 1;{}", kApplicationId, kTables));
  upgrade_schema(connection);
  connection.execute(std::string(kViews));
}

void upgrade_schema(const Connection& connection) {
  for (std::int64_t version = number_from(connection, "PRAGMA user_version"); version < kFormatVersion; ++version)
    connection.execute(fmt::format("{}PRAGMA user_version = {};", kUpgrades[version - 1], version + 1));
}

bool check_schema(const Connection& connection) {
  const std::int64_t application = number_from(connection, "PRAGMA application_id");
  if (application == 0 && number_from(connection, "SELECT count(*) FROM sqlite_schema") == 0) return false;
  if (application != kApplicationId) connection.fail("it is an SQLite file of another program, not a profkit database");
  if (const std::int64_t version = number_from(connection, "PRAGMA user_version");
      version < 1 || version > kFormatVersion) {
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
