#pragma once

#include <vector>

#include "libanalysis/model/profile.h"

namespace profkit {

struct LineCost {
  FunctionId function{};
  FileId file{};
  std::uint32_t line = 0;  ///< 0 if unknown.
  Cost self = 0;
  Cost inclusive = 0;  ///< With what is called from it, and each stack counted once.
  bool is_estimated = false;
};

/// The lines of these functions that have cost, by function as given, then by file with its own first, then by number.
/// The profile must have been read with positions.
std::vector<LineCost> line_costs(const Profile& profile, const Metric& metric,
                                 const std::vector<FunctionId>& functions);

}  // namespace profkit
