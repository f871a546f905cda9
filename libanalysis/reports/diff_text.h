#pragma once

#include "libanalysis/diff/diff_view.h"
#include "libanalysis/reports/change_words.h"

// A comparison in words.
namespace profkit {

std::string describe(const Gate::Verdict& verdict);

void print_diff(const DiffView& view, Page& page);

}  // namespace profkit
