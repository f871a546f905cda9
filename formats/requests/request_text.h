#pragma once

#include "formats/requests/request.h"

namespace profkit {

/// The shell command that lists a request's functions: `profkit diff` for a comparison, and else `profkit top`.
/// Its inputs must be Files.
std::string command_line_of(const Request& request);

/// The shell command that records the source's program again, so that its passes need no estimate.
/// Its input must be Files. With `is_like`, they take the place of the first run.
std::string exact_recording_command(const Source& source, bool is_like);

/// What to call these runs: by their names, else by their files. Empty if they have neither.
std::string name_of_runs(std::span<const Source> runs);

}  // namespace profkit
