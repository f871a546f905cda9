#pragma once

#include "libanalysis/diff/diff.h"

namespace profkit {

/// The place of a matched function that the report does not list.
inline constexpr std::size_t kNoRow = SIZE_MAX;

/// Follows the change from the roots down the calls that carry it. `place` is each matched function's row in `report`.
std::vector<Cause> find_causes(const Comparison& comparison, const DiffReport& report,
                               const Column<std::size_t, Groups::Id>& place);

}  // namespace profkit
