#pragma once

#include "libanalysis/diff/diff_view.h"
#include "libanalysis/diff/trend.h"
#include "libanalysis/reports/data_table.h"
#include "libanalysis/reports/line_changes.h"

// The fields of the reports that compare. Their texts belong to the arguments, and to the profiles behind those.
namespace profkit {

DataTable diff_table(const DiffView& view);
DataFields diff_fields(const DiffView& view);
DataTable line_changes_table(const LineChanges& changes);
DataFields trend_fields(const Trend& trend);

}  // namespace profkit
