#pragma once

#include "libanalysis/passes/selector.h"

namespace profkit {

/// Charges the selected functions' self cost to their nearest visible callers, who also take over their callees.
Pass hide(const Selector& selector);

}  // namespace profkit
