#pragma once

#include "formats/io/output.h"
#include "libanalysis/diff/trend.h"

namespace profkit {

/// As SVG.
std::string trend_chart(const Trend& trend);

/// One HTML page without scripts: the chart, and all that the text has.
void write_trend_page(const Trend& trend, Output& out);

}  // namespace profkit
