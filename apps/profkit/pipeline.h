#pragma once

#include "apps/profkit/command.h"
#include "formats/files.h"

// The steps that all commands share: read the inputs, run the passes, write a profile.
namespace profkit {

std::span<const Option> common_options();

/// With at least this detail, and what the passes need.
LoadOptions load_options(const Arguments& arguments, Detail detail);

/// The sum of the inputs, with at least this detail and what the passes need.
Profile read_inputs(const Arguments& arguments, Detail detail);

/// The same after the passes.
Profile load_inputs(const Arguments& arguments, Detail detail, const GraphObserver& observer = {});

inline constexpr Option kOutputOption{"output", "FILE", "write to this file instead of standard output", 'o'};
inline constexpr Option kToOption{"to", "FORMAT",
                                  "the format to write (default: by the file's ending, else the input's)"};

inline constexpr Option kLinesOption{"lines", "", "in folded stacks, give each frame its file and line"};
inline constexpr Option kNoLinesOption{"no-lines", "",
                                       "leave them out, even if the input was folded stacks with lines"};
inline constexpr Option kInvertedOption{"inverted", "", "in a flame graph, start from the leaves"};

/// The format that --to or the ending of -o asks for, or null.
const Format* output_format(const Arguments& arguments);

/// The detail that this format holds.
Detail output_detail(const Arguments& arguments);

/// Writes to -o, by default in the profile's own format.
void write_profile(const Profile& profile, const Arguments& arguments, WriteOptions options);

/// Loads the inputs with the detail that the output format holds, and writes them as -o and --to ask.
Profile write_inputs(const Arguments& arguments, const GraphObserver& observer = {});

}  // namespace profkit
