#pragma once

#include "libanalysis/passes/rules.h"

namespace profkit {

inline constexpr std::string_view kRulesOption = "rules";

/// Puts the content of each `--rules FILE` in its place. Within a file, a path is relative to that file.
std::vector<Setting> expand_rules(const std::vector<Setting>& settings);

}  // namespace profkit
