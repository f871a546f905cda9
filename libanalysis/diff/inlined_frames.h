#pragma once

#include "libanalysis/model/profile.h"
#include "libanalysis/support/log.h"

namespace profkit {

/// Inlined frames need the binary, and that of the base has often been rebuilt since. Where one graph has them for an
/// object and another has not, every inlined function would seem new. This hides them there. `logs` has one for each.
void even_out_inlined_frames(std::span<Profile> runs, std::span<HeldLog> logs);

}  // namespace profkit
