#pragma once

#include "formats/requests/request.h"

namespace profkit {

/// The shell command that lists a request's functions: `profkit diff` for a comparison, and else `profkit top`.
/// Its inputs must be Files.
std::string command_line_of(const Request& request);

/// What to call these runs: by their names, else by their files. Empty if they have neither.
std::string name_of_runs(std::span<const Source> runs);

}  // namespace profkit
