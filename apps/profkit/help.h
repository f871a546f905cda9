#pragma once

#include "apps/profkit/command.h"

namespace profkit {

std::vector<Option> options_of_passes();

/// Its own, and those that it shares with others.
std::vector<Option> all_options(const Command& command);

std::string formats_help();
std::string program_help(const std::vector<Command>& commands);
std::string command_help(const Command& command);

}  // namespace profkit
