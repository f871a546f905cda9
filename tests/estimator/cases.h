#pragma once

#include "tests/support/estimate_error.h"

namespace profkit {

/// Something that a user might hide or focus on, with the error of proportional splitting.
struct Case {
  std::string name;
  FunctionSet hidden{};  ///< Empty for a focus.
  FunctionId focus{};
  bool is_scored = true;  ///< The others are less like what users do, and only add to the fit.
  EstimateError baseline{};
  bool has_self_error = false;  ///< Enough of it to count.
  bool has_arc_error = false;

  bool is_hiding() const { return !hidden.empty(); }
  EstimateError error(const ContextTree& run, const Estimator& estimator) const;
};

/// By rule, so that nobody picks those that suit the estimator.
std::vector<Case> choose_cases(const ContextTree& run);

}  // namespace profkit
