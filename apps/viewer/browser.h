#pragma once

#include "libanalysis/support/log.h"

namespace profkit::viewer {

/// Starts $BROWSER, or else the desktop's browser, which outlives this program. If that fails, `log` gets a note at any
/// later time.
void open_in_browser(const std::string& address, Log& log);

}  // namespace profkit::viewer
