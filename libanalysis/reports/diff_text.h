#pragma once

#include "libanalysis/diff/diff_view.h"
#include "libanalysis/reports/page.h"

// A comparison in words.
namespace profkit {

std::string describe(const Gate::Verdict& verdict);

/// Why this cost of the row changed: "new", "more calls" and so on. Empty if nothing tells.
std::string why_changed(const DiffRow& row, const Change& cost);

void print_diff(const DiffView& view, Page& page);

}  // namespace profkit
