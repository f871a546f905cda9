#include "apps/profkit/print/data.h"

#include <fmt/core.h>

#include <cmath>

#include "apps/profkit/print/text_table.h"
#include "formats/io/json.h"
#include "libanalysis/support/overloaded.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

void print_json(const Datum& datum, Output& out) {
  const auto texts = [&](const std::vector<std::string>& all) {
    write_json_array(out, all, [](const std::string& one) { return json_text(one); });
  };
  const auto real = [&](double number) { out << (std::isfinite(number) ? fmt::format("{}", number) : "null"); };
  std::visit(Overloaded{[&](std::monostate) { out << "null"; }, [&](std::string_view text) { out << json_text(text); },
                        texts, real, [&](bool flag) { out << (flag ? "true" : "false"); },
                        [&](std::int64_t number) { out << number; }},
             datum);
}

void print_json(const DataTable& table, Output& out) {
  std::vector<std::string> keys;
  for (const std::string_view column : table.columns) keys.push_back(json_text(column));
  out << '[';
  for (std::size_t index = 0; index < table.size(); ++index) {
    const std::span<const Datum> row = table[index];
    out << (index == 0 ? "\n    {" : ",\n    {");
    for (std::size_t column = 0; column < row.size(); ++column) {
      print_json(row[column], out << (column == 0 ? "" : ", ") << keys[column] << ": ");
    }
    out << '}';
  }
  out << (table.cells.empty() ? "]" : "\n  ]");
}

void print_csv_text(std::string_view text, Output& out) {
  std::string cell = printable(text);
  if (const std::string_view start = trim_front(cell).substr(0, 1); !start.empty() && contains("=+-@", start)) {
    cell.insert(0, 1, '\'');
  }
  if (cell.find_first_of("\",;") == std::string::npos) return static_cast<void>(out << cell);
  out << '"';
  for (const char c : cell) out << (c == '"' ? "\"" : "") << c;
  out << '"';
}

void print_csv_row(std::span<const Datum> row, Output& out) {
  for (const Datum& datum : row) {
    if (&datum != row.data()) out << ',';
    std::visit(Overloaded{[](std::monostate) {}, [&](std::string_view text) { print_csv_text(text, out); },
                          [&](const std::vector<std::string>& texts) { print_csv_text(join(texts, ";"), out); },
                          [&](auto number) { out << fmt::format("{}", number); }},
               datum);
  }
  out << '\n';
}

}  // namespace

void print_json(const DataFields& fields, Output& out) {
  for (const auto& [key, value] : fields) {
    out << (&key == &fields.front().first ? "{\n  \"" : ",\n  \"") << key << "\": ";
    std::visit([&](const auto& content) { print_json(content, out); }, value);
  }
  out << "\n}\n";
}

void print_json_array(const DataTable& table, Output& out) {
  print_json(table, out);
  out << '\n';
}

void print_columns(const DataTable& table, Output& out, std::size_t width) {
  std::vector<Align> aligns(table.columns.size(), Align::right);
  for (std::size_t cell = 0; cell < table.cells.size(); ++cell) {
    if (std::holds_alternative<std::string_view>(table.cells[cell])) aligns[cell % aligns.size()] = Align::left;
  }
  TextTable text(aligns);
  text.add({table.columns.begin(), table.columns.end()});
  const Overloaded as_text{[](std::monostate) { return std::string(); },
                           [](const std::vector<std::string>& texts) { return join(texts, ", "); },
                           [](const auto& value) { return fmt::format("{}", value); }};
  for (std::size_t row = 0; row < table.size(); ++row) {
    std::vector<std::string> cells;
    for (const Datum& datum : table[row]) cells.push_back(std::visit(as_text, datum));
    text.add(std::move(cells));
  }
  text.print(out, width);
}

void print_csv(const DataTable& table, Output& out) {
  print_csv_row(std::vector<Datum>(table.columns.begin(), table.columns.end()), out);
  for (std::size_t row = 0; row < table.size(); ++row) print_csv_row(table[row], out);
}

}  // namespace profkit
