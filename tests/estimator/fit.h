#pragma once

#include "tests/estimator/lessons.h"

namespace profkit {

/// The weights under which the likely costs misplace the least. Each element has the lessons of one case.
Weights fit_weights(std::vector<const std::vector<Lesson>*> cases);

/// As in fitted_weights.inc.
std::string as_source(const Weights& weights);

}  // namespace profkit
