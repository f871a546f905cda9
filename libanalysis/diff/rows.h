#pragma once

#include "libanalysis/diff/diff.h"

namespace profkit {

/// For each of the matched rows its figures and names, or nothing if no run has anything of it left.
std::vector<std::optional<DiffRow>> changed_rows(std::span<const Run> runs, const Matching& matching,
                                                 std::span<const Part> parts);

}  // namespace profkit
