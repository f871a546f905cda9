#pragma once

#include <map>

#include "libanalysis/model/profile.h"

namespace profkit {

/// Emacs names a closure by a number that changes from run to run. This names each after the named function that
/// spends most in it instead: "#<lambda in my-command>".
std::map<FunctionId, std::string> closure_names(const Profile& profile, const Metric& metric);

}  // namespace profkit
