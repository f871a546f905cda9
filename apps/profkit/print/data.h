#pragma once

#include "formats/io/output.h"
#include "formats/requests/result.h"

namespace profkit {

/// A table becomes an array of objects, one on each line.
void print_json(const ResultData& data, Output& out);

/// Columns for people to read. Unless `width` is 0, the last is cut to fit it.
void print_columns(const DataTable& table, Output& out, std::size_t width);

/// The table, or of an object the last field. A text that a spreadsheet would take for a formula gets an apostrophe in
/// front.
void print_csv(const ResultData& data, Output& out);

}  // namespace profkit
