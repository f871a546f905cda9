#pragma once

#include <string>
#include <vector>

#include "apps/profkit/print/terminal.h"
#include "formats/io/output.h"

namespace profkit {

/// Columns of text for people to read. A column that is empty in every row takes no room.
class TextTable {
 public:
  explicit TextTable(std::vector<Align> columns) : columns_(std::move(columns)), widths_(columns_.size()) {}

  /// The cells are made printable. `file` is shown after the name if another row would look the same without it.
  void add(std::vector<std::string> cells, Colour colour = Colour::none, std::string_view file = "");

  /// Unless `width` is 0, the last column is cut to fit it.
  void print(Output& out, std::size_t width = 0) const;

 private:
  struct Row {
    std::vector<std::string> cells;
    Colour colour;
    std::string file;
  };

  std::vector<std::size_t> widths_within(std::size_t width) const;
  std::vector<std::string> last_cells(const std::vector<std::size_t>& widths) const;

  std::vector<Align> columns_;
  std::vector<std::size_t> widths_;
  std::vector<Row> rows_;
};

}  // namespace profkit
