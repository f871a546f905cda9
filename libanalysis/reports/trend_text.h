#pragma once

#include "libanalysis/diff/trend.h"
#include "libanalysis/reports/page.h"

// A trend in words.
namespace profkit {

std::string trend_summary(const Trend& trend);
void print_event(const Trend& trend, const Trend::Event& event, Page& page);
void print_points(const Trend& trend, Page& page);

}  // namespace profkit
