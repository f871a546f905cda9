#pragma once

#include "apps/profkit/command.h"

namespace profkit {

std::string formats_help();
std::string program_help(const std::vector<Command>& commands);
std::string command_help(const Command& command);

}  // namespace profkit
