#pragma once

#include "libanalysis/diff/diff.h"

namespace profkit {

/// Follows the change from the roots down the calls that carry it. `place` is each matched function's row in `report`.
std::vector<Cause> find_causes(const Comparison& comparison, const DiffReport& report,
                               const Column<std::size_t, Groups::Id>& place);

}  // namespace profkit
