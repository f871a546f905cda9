#include "apps/profkit/print/data.h"

#include <fmt/format.h>

#include "apps/profkit/print/text_table.h"
#include "formats/io/json_writer.h"
#include "libanalysis/support/overloaded.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

void write_json(const Datum& datum, JsonWriter& json) {
  const auto texts = [&](const std::vector<std::string>& all) {
    json.begin_array();
    for (const std::string& text : all) json.value(text);
    json.end_array();
  };
  std::visit(
      Overloaded{[&](std::monostate) { json.value(std::nullopt); }, texts, [&](auto value) { json.value(value); }},
      datum);
}

void write_json(const DataTable& table, JsonWriter& json) {
  json.begin_array();
  for (std::size_t index = 0; index < table.size(); ++index) {
    json.space("\n    ").begin_object();
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      json.space(column == 0 ? "" : " ").key(table.columns[column]);
      write_json(table[index][column], json.space(" "));
    }
    json.end_object();
  }
  json.space(table.cells.empty() ? "" : "\n  ").end_array();
}

void write_json(const DataFields& fields, JsonWriter& json) {
  json.begin_object();
  for (const auto& [key, value] : fields) {
    json.space("\n  ").key(key).space(" ");
    std::visit([&](const auto& content) { write_json(content, json); }, value);
  }
  json.space("\n").end_object();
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

void print_json(const ResultData& data, Output& out) {
  JsonWriter json(out);
  std::visit([&](const auto& content) { write_json(content, json); }, data);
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

void print_csv(const ResultData& data, Output& out) {
  const DataFields* const fields = std::get_if<DataFields>(&data);
  const auto& table = fields != nullptr ? std::get<DataTable>(fields->back().second) : std::get<DataTable>(data);
  print_csv_row(std::vector<Datum>(table.columns.begin(), table.columns.end()), out);
  for (std::size_t row = 0; row < table.size(); ++row) print_csv_row(table[row], out);
}

}  // namespace profkit
