#pragma once

#include <map>
#include <optional>
#include <string>

#include "libanalysis/model/profile.h"

namespace profkit {

/// Drops the labels that name a process, thread or CPU by number.
void forget_threads(Profile& profile);

/// As a merge adds it up, without times and threads. With a label there is a part for each value, and "" for none.
std::map<std::string, Profile> parts_to_merge(const Profile& profile, const std::optional<std::string>& label);

}  // namespace profkit
