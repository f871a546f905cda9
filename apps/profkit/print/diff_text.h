#pragma once

#include "apps/profkit/print/terminal.h"
#include "formats/io/output.h"
#include "libanalysis/diff/diff_view.h"

namespace profkit {

std::string describe(const Gate::Verdict& verdict);

/// Unless `width` is 0, long names are cut to fit it.
void print_diff_text(const DiffView& view, Output& out, std::size_t width, bool has_colours);

void print_diff_markdown(const DiffView& view, Output& out);

}  // namespace profkit
