#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "libanalysis/diff/side_graph.h"

namespace profkit {

/// Rows that mean the same function, object or file in every run.
struct Matching {
  struct Row {
    std::string name{};
    std::string_view object{}, file{};
    std::uint32_t object_class = 0;  ///< The same on both sides, whatever the path.
  };
  /// What the base has for a function that was renamed or moved, and the others that it was split into or joined with.
  struct History {
    std::optional<Row> before{};
    std::vector<std::string> old_pieces{}, new_pieces{};
  };

  std::vector<Row> rows;                       ///< Named as on the new side, if they are there.
  std::vector<Groups> groups;                  ///< For each run: the row of each of its functions that is in use.
  std::map<std::size_t, History> histories{};  ///< By row.
  SideGraphs graphs{};                         ///< Between the rows, if they are functions.
};

/// With `is_exact`, only equal objects, files and names match.
Matching match_runs(std::span<const Run> runs, GroupBy by, bool is_exact);

}  // namespace profkit
