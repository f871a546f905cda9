#pragma once

#include <span>
#include <vector>

#include "libanalysis/diff/diff.h"
#include "libanalysis/passes/pass.h"

namespace profkit {

/// Runs the passes on every run of a comparison, going by the metric that will be compared. A threshold that all
/// runs have in the same place hides a function only if it is below it in all of them. The first `base_count` runs are
/// the base, and `passes` and `logs` have an entry for each.
void run_passes_jointly(std::span<Profile> runs, std::size_t base_count, std::span<const std::vector<Pass>> passes,
                        const DiffOptions& options, std::span<HeldLog> logs);

}  // namespace profkit
