#include "apps/profkit/print/text_table.h"

#include <map>
#include <set>

#include "libanalysis/names/short_names.h"
#include "libanalysis/support/printable.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr std::size_t kColumnGap = 2;
constexpr std::size_t kLeastRoom = 20;

/// The shortest end of a path that none of the others has.
std::string_view telling_end(std::string_view path, const std::set<std::string_view>& all) {
  for (std::size_t start = path.size() - base_name(path).size(); start > 1; start = path.rfind('/', start - 2) + 1) {
    const std::string_view end = path.substr(start - 1);
    const auto ends_alike = [&](std::string_view other) { return other != path && other.ends_with(end); };
    if (std::none_of(all.begin(), all.end(), ends_alike)) return end.substr(1);
  }
  return path;
}

}  // namespace

void TextTable::add(std::vector<std::string> cells, Colour colour, std::string_view file) {
  for (std::size_t column = 0; column < cells.size(); ++column) {
    cells[column] = printable(cells[column]);
    widths_[column] = std::max(widths_[column], display_width(cells[column]));
  }
  rows_.push_back({std::move(cells), colour, printable(file)});
}

std::vector<std::size_t> TextTable::widths_within(std::size_t width) const {
  constexpr std::size_t kWidestAside = 24, kNarrowestAside = 12;
  constexpr std::size_t kAmpleForName = 48;  // a longer one can spare its outer scopes
  std::vector<std::size_t> widths = widths_;
  if (columns_.back() == Align::right) return widths;
  widths.back() = SIZE_MAX;
  if (width == 0) return widths;

  std::size_t used = 0;
  for (std::size_t column = 0; column + 1 < widths.size(); ++column) {
    if (widths[column] > 0 && columns_[column] != Align::aside) used += widths[column] + kColumnGap;
  }
  if (const auto aside = std::find(columns_.begin(), columns_.end(), Align::aside); aside != columns_.end()) {
    std::size_t needed = kLeastRoom;
    for (const Row& row : rows_)
      needed = std::max(needed, std::min(display_width(bare_name(row.cells.back())), kAmpleForName));
    const std::size_t spare = width - std::min(width, used + needed + kColumnGap);
    std::size_t& own = widths[static_cast<std::size_t>(aside - columns_.begin())];
    own = spare < std::min(own, kNarrowestAside) ? 0 : std::min({own, spare, kWidestAside});
    if (own > 0) used += own + kColumnGap;
  }
  widths.back() = std::max(width, used + kLeastRoom) - used;
  return widths;
}

std::vector<std::string> TextTable::last_cells(const std::vector<std::size_t>& widths) const {
  const std::size_t room = widths.back();
  const auto aside =
      static_cast<std::size_t>(std::find(columns_.begin(), columns_.end(), Align::aside) - columns_.begin());
  const auto looks_of = [&](const Row& row, const std::string& name) {
    return aside < widths.size() ? cut_to_width(row.cells[aside], widths[aside]) + '\n' + name : name;
  };
  std::vector<std::string> cells;
  std::map<std::string, std::set<std::string_view>> files_by_looks;
  for (const Row& row : rows_) {
    cells.push_back((columns_.back() == Align::name ? fitted_name : cut_to_width)(row.cells.back(), room));
    if (!row.file.empty()) files_by_looks[looks_of(row, cells.back())].insert(row.file);
  }
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    const Row& row = rows_[index];
    if (row.file.empty()) continue;
    const std::set<std::string_view>& files = files_by_looks[looks_of(row, cells[index])];
    if (files.size() < 2) continue;
    const std::string place = " (" + std::string(telling_end(row.file, files)) + ')';

    const std::size_t rest = std::max(room - std::min(room, display_width(place)), room / 2);
    cells[index] = cut_to_width(fitted_name(row.cells.back(), rest) + place, room);
  }
  return cells;
}

void TextTable::print(Output& out, std::size_t width) const {
  const std::vector<std::size_t> widths = widths_within(width);
  const std::vector<std::string> last = last_cells(widths);
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    const std::vector<std::string>& cells = rows_[index].cells;
    std::string line;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (column + 1 == cells.size() && columns_[column] != Align::right) {
        line += last[index];
      } else if (widths[column] > 0) {
        const std::string cell = cut_to_width(cells[column], widths[column]);
        const std::string padding(widths[column] - display_width(cell), ' ');
        line.append(columns_[column] != Align::right ? cell + padding : padding + cell).append(kColumnGap, ' ');
      }
    }
    out << coloured(trim_back(line), rows_[index].colour) << '\n';
  }
}

}  // namespace profkit
