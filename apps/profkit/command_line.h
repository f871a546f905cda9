#pragma once

#include <string>
#include <vector>

#include "libanalysis/support/log.h"

namespace profkit {

/// Runs the command that the words after the program's name ask for, and returns the exit status.
int run_command_line(const std::vector<std::string>& words, Log& log);

}  // namespace profkit
