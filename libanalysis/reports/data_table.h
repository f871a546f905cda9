#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

// Results as plain data, the same for JSON, CSV and Python.
namespace profkit {

using Datum = std::variant<std::monostate, bool, std::int64_t, double, std::string_view, std::vector<std::string>>;

inline Datum whole(double number) { return static_cast<std::int64_t>(std::llround(number)); }

struct DataTable {
  std::vector<std::string_view> columns;
  std::vector<Datum> cells{};  ///< Row by row.
  std::shared_ptr<std::deque<std::string>> texts{};

  std::size_t size() const { return columns.empty() ? 0 : cells.size() / columns.size(); }
  std::span<const Datum> operator[](std::size_t row) const {
    return std::span(cells).subspan(row * columns.size(), columns.size());
  }
  void add(std::initializer_list<Datum> more) { cells.insert(cells.end(), more); }

  /// A name that is taken gets underscores.
  void add_column(std::string name) {
    while (std::ranges::find(columns, name) != columns.end()) name += '_';
    columns.push_back(keep(name));
  }

  /// A copy of a text that would not otherwise live as long as the table.
  std::string_view keep(std::string_view text) {
    if (!texts) texts = std::make_shared<std::deque<std::string>>();
    return texts->emplace_back(text);
  }
};

using DataFields = std::vector<std::pair<std::string_view, std::variant<Datum, DataTable>>>;

}  // namespace profkit
