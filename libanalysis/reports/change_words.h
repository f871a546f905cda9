#pragma once

#include "libanalysis/diff/diff.h"
#include "libanalysis/reports/page.h"

// The wording that all reports of changes share.
namespace profkit {

std::string signed_number(double value, std::string_view unit);
std::string signed_percent(double part, double whole);
Colour colour_of(double delta, bool is_real);

inline FunctionView function_of(const DiffRow& row) { return {row.name, row.object, row.file}; }
/// Empty unless it was renamed.
std::string former_name(const DiffRow& row);

/// Why this cost of the row changed: "new", "more calls" and so on. Empty if nothing tells.
std::string why_changed(const DiffRow& row, const Change& cost);
/// "renamed", "helper inlined" and so on. Empty if it was not refactored.
std::string how_refactored(const DiffRow& row);

void print_causes(const DiffReport& report, Page& page);

}  // namespace profkit
