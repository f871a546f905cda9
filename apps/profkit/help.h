#pragma once

#include "apps/profkit/command.h"

namespace profkit {

std::vector<Option> options_of_passes();

std::string program_help(const std::vector<Command>& commands);
std::string command_help(const Command& command);

}  // namespace profkit
