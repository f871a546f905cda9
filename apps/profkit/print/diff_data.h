#pragma once

#include "apps/profkit/print/data.h"
#include "apps/profkit/print/diff_view.h"

namespace profkit {

DataTable diff_table(const DiffView& view);
DataFields diff_fields(const DiffView& view);

}  // namespace profkit
