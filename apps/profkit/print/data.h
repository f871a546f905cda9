#pragma once

#include "formats/io/output.h"
#include "libanalysis/reports/data_table.h"

namespace profkit {

/// One object. A table becomes an array of objects, one on each line.
void print_json(const DataFields& fields, Output& out);

/// An array of objects.
void print_json_array(const DataTable& table, Output& out);

/// Columns for people to read. Unless `width` is 0, the last is cut to fit it.
void print_columns(const DataTable& table, Output& out, std::size_t width);

/// A text that a spreadsheet would take for a formula gets an apostrophe in front.
void print_csv(const DataTable& table, Output& out);

}  // namespace profkit
