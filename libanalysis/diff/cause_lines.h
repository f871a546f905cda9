#pragma once

#include "libanalysis/diff/diff.h"

namespace profkit {

/// Whether it is in one of the system's libraries or headers.
bool is_system_code(const DiffRow& row);

/// Gives each cause the few lines to look at, in the deepest function of its path that is not the system's.
void add_lines(std::vector<Cause>& causes, const Comparison& comparison, const DiffReport& report);

}  // namespace profkit
