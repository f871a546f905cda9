#pragma once

#include <string>
#include <vector>

#include "libanalysis/model/profile.h"
#include "libanalysis/reports/data_table.h"

// A .profdb file holds named profiles. docs/database.md describes it. load("FILE:NAME") reads one.
namespace profkit {

struct NamedProfile {
  const Profile* profile = nullptr;
  std::string name;
  std::vector<std::string> origin{};  ///< The files that it came from.
};

/// Adds profiles to a database, which is made if it is not there. It ends up with all of them or with none.
/// A name that is taken is an error, unless `replaces`.
void import_profiles(const std::string& path, const std::vector<NamedProfile>& profiles, bool replaces = false);

/// Removes all of these or none.
void remove_profiles(const std::string& path, const std::vector<std::string>& names);

/// A row for each profile, oldest first.
DataTable list_profiles(const std::string& path);

/// Oldest first.
std::vector<std::string> profile_names(const std::string& path);

/// Whether there is a regular file that begins like a profkit database.
bool is_database(const std::string& path);

/// "runs.profdb:v1" as the file and the name. A path that exists has no name.
std::pair<std::string, std::string> split_profile_name(const std::string& path);

/// The base name of the first of these paths.
std::string default_profile_name(const std::vector<std::string>& origin);

}  // namespace profkit
