#pragma once

#include "apps/profkit/print/text_table.h"
#include "libanalysis/reports/page.h"

namespace profkit {

/// Unless `width` is 0, long names are cut to fit it.
std::unique_ptr<Page> text_page(Output& out, std::size_t width, bool has_colours);
std::unique_ptr<Page> markdown_page(Output& out);

}  // namespace profkit
