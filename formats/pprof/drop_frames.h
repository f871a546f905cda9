#pragma once

#include "formats/io/input.h"
#include "libanalysis/model/profile.h"

namespace profkit::pprof {

/// Cuts each stack before the first frame that the profile's `drop_frames` matches and its `keep_frames` does not.
/// Such frames at the root stay, so no cost is lost.
void drop_frames(Profile& profile, const Input& input);

}  // namespace profkit::pprof
