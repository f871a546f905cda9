#pragma once

#include "apps/profkit/command.h"
#include "formats/files.h"

// The steps that all commands share: read the inputs, run the passes, write a profile.
namespace profkit {

std::span<const Option> common_options();

/// The sum of the inputs, with at least this detail and what the passes need.
Profile read_inputs(const Arguments& arguments, Detail detail);

/// The same after the passes.
Profile load_inputs(const Arguments& arguments, Detail detail, const GraphObserver& observer = {});

inline constexpr Option kOutputOption{"output", "FILE", "write to this file instead of standard output", 'o'};
inline constexpr Option kToOption{"to", "FORMAT",
                                  "the format to write (default: by the file's ending, else the input's)"};

/// Loads the inputs with the detail that the output format holds, and writes them as -o and --to ask.
Profile write_inputs(const Arguments& arguments, const GraphObserver& observer = {});

}  // namespace profkit
