#pragma once

#include "formats/common/format.h"

namespace profkit::firefox {

/// Ends the title of a profile with estimates, since the format has no other place that the viewer shows.
inline constexpr std::string_view kEstimatedTitle = " (estimated call paths)";

bool sniff(std::string_view head);
Profile read(Input& input, const ReadOptions& options);
/// Says how to get symbols, if most functions still have none.
void warn_of_missing_symbols(Profile& profile, const Input& input);
void write(const Subject& subject, Output& output, const WriteOptions& options);

}  // namespace profkit::firefox
