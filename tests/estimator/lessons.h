#pragma once

#include "libanalysis/attribution/likely_costs.h"
#include "libanalysis/attribution/weights.h"
#include "tests/estimator/cases.h"

namespace profkit {

/// A junction as the estimator met it, with the true answer. That is known by function, and not by call site, so rows
/// and columns fall into groups.
struct Lesson {
  Margins margins;
  std::vector<Slot> slots{};               ///< Of all pairs, in the order of PairFeatures::weigh().
  std::vector<std::uint32_t> pair_ends{};  ///< In `slots`.
  std::vector<std::uint32_t> in_groups{}, out_groups{};
  std::vector<std::vector<double>> truth{};  ///< By outgoing group, then by incoming one.
  std::vector<double> importance{};          ///< Of an error, by outgoing group.
};

/// Hides, and notes the junctions that matter. The error that the estimator has in them counts about 1.
std::vector<Lesson> collect_lessons(const ContextTree& run, const Case& hiding, const Estimator& estimator);

}  // namespace profkit
