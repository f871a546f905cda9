#pragma once

#include <string>
#include <vector>

#include "apps/profkit/print/terminal.h"
#include "formats/io/output.h"

namespace profkit {

enum class Align { left, right, name };  // a name is left-aligned, and is shortened as one

/// Columns of text for people to read. A column that is empty in every row takes no room.
class TextTable {
 public:
  explicit TextTable(std::vector<Align> columns) : columns_(std::move(columns)), widths_(columns_.size()) {}

  /// The cells are made printable.
  void add(std::vector<std::string> cells, Colour colour = Colour::none);

  /// Unless `width` is 0, the last column is cut to fit it.
  void print(Output& out, std::size_t width = 0) const;

 private:
  std::vector<Align> columns_;
  std::vector<std::size_t> widths_;
  std::vector<std::pair<std::vector<std::string>, Colour>> rows_;
};

}  // namespace profkit
