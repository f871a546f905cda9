#include "formats/store/database.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "formats/store/db.h"
#include "formats/store/query.h"
#include "formats/store/rows.h"
#include "formats/store/schema.h"
#include "formats/store/store.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

namespace fs = std::filesystem;

/// Waits for other writers. Closing the connection without a commit undoes everything.
db::Connection begin_writing(const std::string& path, int flags) {
  db::Connection connection(fs::absolute(path), SQLITE_OPEN_READWRITE | flags, path);
  connection.execute("BEGIN IMMEDIATE");
  if (!db::check_schema(connection)) db::create_schema(connection);
  db::upgrade(connection);
  return connection;
}

void remove_profile(const db::Connection& connection, const std::string& name) {
  if (name.empty()) connection.fail("a profile's name cannot be empty");
  const std::int64_t id = db::profile_id(connection, name);
  db::for_each_part_table([&]<typename Row>(Row /*row*/) {
    connection.execute(fmt::format("DELETE FROM {} WHERE profile = {}", Row::kTable.name, id));
  });
  connection.execute(fmt::format("DELETE FROM profile_rows WHERE id = {}", id));
}

std::string head_of(const std::string& path) {
  constexpr std::size_t kHeaderSize = 100;
  std::string head(kHeaderSize, '\0');
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored)) std::ifstream(path).read(head.data(), kHeaderSize);
  return head;
}

}  // namespace

void import_profiles(const std::string& path, const std::vector<NamedProfile>& profiles, bool replaces) {
  const db::Connection connection = begin_writing(path, SQLITE_OPEN_CREATE);
  for (const auto& [profile, name, origin] : profiles) {
    if (name.empty()) connection.fail("a profile's name cannot be empty");
    if (db::Statement(connection, "SELECT 1 FROM profile_rows WHERE name = ?").with(name).next()) {
      if (!replaces)
        connection.fail(fmt::format("it has a profile '{}' already; choose another name, or replace it", name));
      remove_profile(connection, name);
    }
    db::store(connection, *profile, {name, origin, true});
  }
  connection.execute("COMMIT");
}

void remove_profiles(const std::string& path, const std::vector<std::string>& names) {
  const db::Connection connection = begin_writing(path, 0);
  for (const std::string& name : names) remove_profile(connection, name);
  connection.execute("COMMIT");
}

DataTable list_profiles(const std::string& path) {
  return Query(
             "SELECT p.name, imported, format, m.name AS metric, total, origin, passes "
             "FROM profiles p JOIN metrics m ON m.profile = p.name AND is_default ORDER BY id")
      .run(path);
}

std::vector<std::string> profile_names(const std::string& path) {
  const DataTable stored = list_profiles(path);
  std::vector<std::string> names;
  for (std::size_t row = 0; row < stored.size(); ++row)
    names.emplace_back(std::get<std::string_view>(stored[row].front()));
  return names;
}

bool is_database(const std::string& path) { return db::is_ours(head_of(path)); }

std::pair<std::string, std::string> split_profile_name(const std::string& path) {
  std::error_code ignored;
  if (!contains(path, ":") || fs::exists(path, ignored)) return {path, ""};
  for (std::size_t colon = path.find(':'); colon != std::string::npos; colon = path.find(':', colon + 1)) {
    if (fs::is_regular_file(path.substr(0, colon), ignored)) return {path.substr(0, colon), path.substr(colon + 1)};
  }
  return {path, ""};
}

std::string default_profile_name(const std::vector<std::string>& origin) {
  if (origin.empty() || origin.front() == "-") return "profile";
  const auto [file, name] = split_profile_name(origin.front());
  return name.empty() ? std::string(base_name(file)) : name;
}

}  // namespace profkit
