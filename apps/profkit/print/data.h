#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "formats/io/output.h"

// Results for other programs to read.
namespace profkit {

using Datum = std::variant<std::monostate, bool, std::int64_t, double, std::string_view, std::vector<std::string>>;

struct DataTable {
  std::vector<std::string_view> columns;
  std::vector<std::vector<Datum>> rows{};
};

using DataFields = std::vector<std::pair<std::string_view, std::variant<Datum, DataTable>>>;

/// One object. A table becomes an array of objects, one on each line.
void print_json(const DataFields& fields, Output& out);

/// A text that a spreadsheet would take for a formula gets an apostrophe in front.
void print_csv(const DataTable& table, Output& out);

}  // namespace profkit
