#include "apps/profkit/print/text_table.h"

#include "libanalysis/names/names.h"
#include "libanalysis/support/text.h"

namespace profkit {

void TextTable::add(std::vector<std::string> cells, Colour colour) {
  for (std::size_t column = 0; column < cells.size(); ++column) {
    cells[column] = printable(cells[column]);
    widths_[column] = std::max(widths_[column], display_width(cells[column]));
  }
  rows_.emplace_back(std::move(cells), colour);
}

void TextTable::print(Output& out, std::size_t width) const {
  constexpr std::size_t kGap = 2;
  constexpr std::size_t kLeastRoom = 20;
  for (const auto& [cells, colour] : rows_) {
    std::string line;
    std::size_t used = 0;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string& cell = cells[column];
      if (column + 1 == cells.size() && columns_[column] != Align::right) {
        const std::size_t room = std::max(width, used + kLeastRoom) - used;
        line += width == 0 ? cell : (columns_[column] == Align::name ? fitted_name : cut_to_width)(cell, room);
      } else if (widths_[column] > 0) {
        const std::string padding(widths_[column] - display_width(cell), ' ');
        line.append(columns_[column] != Align::right ? cell + padding : padding + cell).append(kGap, ' ');
        used += widths_[column] + kGap;
      }
    }
    out << coloured(trim_back(line), colour) << '\n';
  }
}

}  // namespace profkit
