#pragma once

#include "libanalysis/diff/gate.h"

namespace profkit {

/// What diff shows, in any style.
struct DiffView {
  DiffReport report{};
  std::vector<Gate::Verdict> verdicts{};
  GroupBy by = GroupBy::function;
  std::size_t limit = SIZE_MAX;
};

}  // namespace profkit
