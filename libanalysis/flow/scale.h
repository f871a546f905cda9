#pragma once

#include "libanalysis/model/profile.h"

namespace profkit {

/// Multiplies every cost. Rounding errors carry over from row to row, so that the totals are right.
void scale_costs(Profile& profile, double factor);

/// Divides every cost and count, as for the mean of so many runs. Totals are rounded to the nearest, and in a graph
/// each function still spends what it receives.
void divide_costs(Profile& profile, Cost divisor);

}  // namespace profkit
