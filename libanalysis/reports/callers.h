#pragma once

#include <vector>

#include "libanalysis/measure/group_arcs.h"
#include "libanalysis/reports/hidden_callee.h"

namespace profkit {

/// The functions of this name, else of this name with any parameters, else those in whose name it is found as a
/// regular expression. An exact_pattern() finds its one function. Throws, naming the nearest, if there is none.
std::vector<FunctionId> find_functions(const Profile& profile, std::string_view name);

struct Neighbourhood {
  FunctionId function{};
  GroupCost cost{};
  std::vector<GroupArc> callers{}, callees{};  ///< The dearest first.
  std::vector<HiddenCallee> hidden{};          ///< Those behind its self cost, if the profile has hidden costs.
};

/// The dearest first.
std::vector<Neighbourhood> neighbourhoods(const Profile& profile, const Metric& metric,
                                          const std::vector<FunctionId>& functions);

}  // namespace profkit
