#pragma once

#include <vector>

#include "libanalysis/reports/group_costs.h"

namespace profkit {

/// The functions of this name, else of this name with any parameters, else those in whose name it is found as a
/// regular expression. Throws, naming the nearest, if there is none.
std::vector<FunctionId> find_functions(const Profile& profile, std::string_view name);

/// The same pairs as group_arcs() of functions, but with each stack counted once however often it holds the call.
/// `costs` are the functions'.
std::vector<GroupArc> distinct_arcs(const Profile& profile, const Metric& metric, const GroupCosts& costs);

struct Neighbourhood {
  FunctionId function{};
  GroupCost cost{};
  std::vector<GroupArc> callers{}, callees{};  ///< The dearest first.
};

/// The dearest first.
std::vector<Neighbourhood> neighbourhoods(const Profile& profile, const Metric& metric,
                                          const std::vector<FunctionId>& functions);

}  // namespace profkit
