#pragma once

#include <functional>

#include "formats/store/database.h"
#include "formats/store/sqlite.h"

namespace profkit::db {

struct Entry {
  std::string name;
  std::vector<std::string> origin;
  bool is_import = false;
};

using TableFilter = std::function<bool(std::string_view table)>;

/// Adds a profile's rows, in the caller's transaction. A query that reads only some tables can have just those filled.
void store(const Connection& connection, const Profile& profile, const Entry& entry, const TableFilter& is_wanted = {});

/// Brings an older database up to date, in the caller's transaction. Only the wanted tables get their new values.
void upgrade(const Connection& connection, const TableFilter& is_wanted = {});

/// Reads the profile of this name, or for "" the only one.
Profile restore(const Connection& connection, const std::string& name, Detail detail);

std::vector<std::string> profile_names(const Connection& connection);

/// Throws, listing the names, if there is no such profile.
std::int64_t profile_id(const Connection& connection, const std::string& name);

}  // namespace profkit::db
