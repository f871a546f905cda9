#pragma once

#include <set>

#include "formats/store/database.h"

namespace profkit {

/// One SQL statement that only reads, on the views of docs/database.md. `text REGEXP pattern` searches with RE2.
class Query {
 public:
  /// Throws if it is not valid.
  explicit Query(std::string sql);

  /// What a profile must be read with to answer it.
  Detail needed_detail() const;
  /// Whether the passes must keep Profile::hidden_costs for it.
  bool needs_hidden_costs() const { return tables_.contains("hidden_rows"); }

  /// On all profiles of a database.
  DataTable run(const std::string& path) const;
  /// On profiles in memory. Only the tables that it reads are filled.
  DataTable run(const std::vector<NamedProfile>& profiles) const;

 private:
  std::string sql_;
  std::set<std::string, std::less<>> tables_;
};

}  // namespace profkit
