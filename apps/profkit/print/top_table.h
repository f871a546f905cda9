#pragma once

#include "apps/profkit/print/terminal.h"
#include "formats/io/output.h"
#include "libanalysis/reports/top.h"

namespace profkit {

inline constexpr std::size_t kRowsOnScreen = 20;

/// Unless `width` is 0, long names are cut to fit it.
void print_top_table(const TopReport& report, Output& out, std::size_t width);

}  // namespace profkit
