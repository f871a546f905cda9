#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libanalysis/model/profile.h"

namespace profkit {

enum class GroupBy { function, object, file };
enum class SortBy { self, inclusive, calls, name };

struct TopOptions {
  std::string metric{};  ///< Empty for the profile's default.
  GroupBy by = GroupBy::function;
  SortBy sort = SortBy::self;
  std::size_t limit = 0;  ///< 0 for all rows.
};

/// A function, or all of an object or file, whose path is then also the name. The texts belong to the profile.
struct TopRow {
  std::string_view name, object, file;
  Cost self = 0;
  Cost inclusive = 0;
  std::optional<std::int64_t> calls;  ///< For an object or file, the calls from outside it.
  bool is_self_estimated = false;
  bool is_inclusive_estimated = false;
};

struct TopReport {
  Metric metric;
  Cost total = 0;
  std::size_t row_count = 0;  ///< Before the limit.
  std::vector<TopRow> rows;
};

TopReport top(const Profile& profile, const TopOptions& options = {});

}  // namespace profkit
