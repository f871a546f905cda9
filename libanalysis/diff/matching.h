#pragma once

#include <span>
#include <string>
#include <vector>

#include "libanalysis/measure/group_costs.h"

namespace profkit {

/// One recording on one side of a comparison.
struct Run {
  const Profile* profile = nullptr;
  bool is_new = false;
  Metric metric{};
  double scale = 1;
};

/// Rows that mean the same function, object or file in every run.
struct Matching {
  struct Row {
    std::string name{};
    std::string_view object{}, file{};
  };

  std::vector<Row> rows;       ///< Named as on the new side, if they are there.
  std::vector<Groups> groups;  ///< For each run: the row of each of its functions that is in use.
};

/// With `is_exact`, only equal objects, files and names match.
Matching match_runs(std::span<const Run> runs, GroupBy by, bool is_exact);

}  // namespace profkit
