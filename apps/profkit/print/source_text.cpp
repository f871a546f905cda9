#include "apps/profkit/print/source_text.h"

#include <fmt/format.h>

#include "apps/profkit/print/figures.h"
#include "apps/profkit/print/text_table.h"
#include "libanalysis/names/names.h"
#include "libanalysis/names/short_names.h"
#include "libanalysis/support/printable.h"

namespace profkit {
namespace {

/// Rows of code, each with its figures, its number and its text.
class CodeTable {
 public:
  CodeTable(const Result& result, std::span<const MetricColumn> columns, Screen& screen)
      : figures_(result), columns_(columns), screen_(screen), table_(aligns()) {}

  void add_titles(const std::string& number, const std::string& text) {
    std::vector<std::string> titles{"self"};
    if (has_several_figures(columns_)) titles.clear();
    for (const MetricColumn& column : columns_) {
      if (has_several_figures(columns_)) titles.push_back(column.title);
    }
    titles.insert(titles.end(), {"inclusive", "%", number, text});
    table_.add(titles);
  }

  /// `costs` has an entry for each column.
  void add(std::span<const ColumnFigures> costs, const std::string& number, const std::string& text) {
    const ColumnValue& inclusive = costs.front().inclusive;
    std::vector<std::string> cells;
    for (std::size_t index = 0; index < costs.size(); ++index) {
      const ColumnValue& self = costs[index].self;
      const bool is_blank = self.cost == 0 && self.divisor.value_or(0) == 0;
      cells.push_back(is_blank ? "" : figure(self, columns_[index]));
    }
    const bool is_free = inclusive.cost == 0 && inclusive.divisor.value_or(0) == 0;
    cells.insert(cells.end(), {is_free ? "" : figure(inclusive, columns_.front()),
                               is_free || inclusive.divisor ? "" : figures_.share(inclusive.cost), number, text});
    table_.add(cells);
  }

  void add_plain(const std::string& number, const std::string& text) {
    std::vector<std::string> cells(columns_.size() + 2);
    cells.insert(cells.end(), {number, text});
    table_.add(cells, screen_.has_colours ? Colour::dim : Colour::none);
  }

  const Figures& figures() const { return figures_; }
  void print() const { table_.print(screen_.out << '\n', screen_.width); }

 private:
  std::vector<Align> aligns() const {
    constexpr std::size_t kOtherFigures = 3;  // inclusive, its share, and the number
    std::vector<Align> all(columns_.size() + kOtherFigures, Align::right);
    all.push_back(Align::left);
    return all;
  }

  static std::string figure(const ColumnValue& value, const MetricColumn& column) {
    if (column.divisor) return column_figure(value, column);
    return marked(in_human_units(static_cast<double>(value.cost), column.metric.unit), value.is_estimated);
  }

  Figures figures_;
  std::span<const MetricColumn> columns_;
  Screen& screen_;
  TextTable table_;
};

void print_function_name(const Result& result, FunctionId function, Screen& screen) {
  const std::string name =
      fitted_name(readable_name(result.profile->symbols.view(function)), screen.width == 0 ? SIZE_MAX : screen.width);
  screen.out << '\n' << coloured(name, screen.has_colours ? Colour::bold : Colour::none) << '\n';
}

std::string heading_of(std::string_view recorded, const SourceFile& file, std::size_t last_line) {
  if (recorded.empty()) return "no source file is known";
  if (!file.path) return std::string(recorded) + " (not found; see --source-dir and --source-map)";
  return *file.path + (file.lines.size() <= last_line ? " (shorter than when it was recorded)" : "");
}

/// "hidden: memset 571 M, memcpy 3.10 M"
std::string describe_hidden(const LineCost& line, const Symbols& symbols, const Figures& figures) {
  constexpr std::size_t kMostNamed = 3, kWidestName = 40;
  std::vector<std::string> parts;
  for (const HiddenCallee& callee : std::span(line.hidden).first(std::min(line.hidden.size(), kMostNamed))) {
    const std::string name = fitted_name(bare_name(readable_name(symbols.view(callee.function))), kWidestName);
    parts.push_back(fmt::format("{} {}", name, figures.amount(callee.cost, callee.is_estimated)));
  }
  if (line.hidden.size() > kMostNamed) parts.push_back(fmt::format("{} more", line.hidden.size() - kMostNamed));
  return "hidden: " + join(parts, ", ");
}

void print_file(const Result& result, std::span<const LineCost> lines, std::size_t context, Screen& screen) {
  const Symbols& symbols = result.profile->symbols;
  const auto& annotation = std::get<Annotation>(result.report);
  const SourceFile& file = annotation.sources.at(lines.front().file);
  const std::vector<std::string>& source = file.lines;
  CodeTable table(result, annotation.columns, screen);
  table.add_titles("line", heading_of(symbols.files[lines.front().file], file, lines.back().line));
  std::size_t next = 1;
  const auto add_plain = [&](std::size_t end) {
    for (; next < std::min(end, source.size()); ++next) table.add_plain(std::to_string(next), source[next]);
  };
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const LineCost& line = lines[index];
    if (line.line > next + context) {
      if (index > 0 && file.path) table.add_plain("...", "");
      next = line.line - context;
    }
    add_plain(line.line);
    const std::vector<ColumnFigures> plain{
        {{line.self, {}, line.is_estimated}, {line.inclusive, {}, line.is_estimated}}};
    const std::string text = line.line < source.size() ? source[line.line] : "";
    table.add(line.columns.empty() ? plain : line.columns, line.line == 0 ? "?" : std::to_string(line.line), text);
    const std::string indent(text.size() - trim_front(text).size(), ' ');
    if (!line.hidden.empty()) table.add_plain("", indent + "└ " + describe_hidden(line, symbols, table.figures()));
    next = line.line + 1UL;
    if (line.line > 0)
      add_plain(std::min<std::size_t>(next + context, index + 1 < lines.size() ? lines[index + 1].line : SIZE_MAX));
  }
  table.print();
}

std::string text_of(const InstructionRow& row) {
  constexpr std::size_t kWidestInlined = 32;
  std::vector<std::string> remarks;
  if (row.jump) {
    const auto count = [&](std::int64_t number) {
      return marked(in_human_units(static_cast<double>(number), ""), row.jump->is_estimated);
    };
    remarks.push_back("taken " + count(row.jump->taken) +
                      (row.jump->conditional ? " of " + count(row.jump->executed) : ""));
  }
  if (!row.inlined.empty()) remarks.push_back(fitted_name(bare_name(row.inlined), kWidestInlined));
  return remarks.empty() ? "  " + row.text : fmt::format("  {:<28} # {}", row.text, join(remarks, ", "));
}

void print_function(const Result& result, std::span<const InstructionRow> rows, Screen& screen) {
  const auto& disassembly = std::get<Disassembly>(result.report);
  print_function_name(result, rows.front().function, screen);
  CodeTable table(result, disassembly.columns, screen);
  table.add_titles("address", std::string(result.profile->symbols.object(rows.front().function)));
  const InstructionRow* previous = nullptr;
  for (const InstructionRow& row : rows) {
    if (row.follows_gap) table.add_plain("...", "");
    const bool is_new_line =
        previous == nullptr || row.follows_gap || previous->line != row.line || previous->file != row.file;
    if (is_new_line && row.line > 0)
      table.add_plain("", fmt::format("{}:{}  {}", base_name(row.file), row.line, trim(disassembly.source_of(row))));
    table.add(row.columns, row.address == 0 ? "?" : fmt::format("{:x}", row.address), text_of(row));
    previous = &row;
  }
  table.print();
}

/// Calls `print` with each run of rows that `are_together`.
template <typename Row, typename Together, typename Print>
void for_each_run(const std::vector<Row>& rows, Together are_together, Print print) {
  for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
    while (end < rows.size() && are_together(rows[first], rows[end])) ++end;
    print(std::span(rows).subspan(first, end - first));
  }
}

}  // namespace

void print_source(const Result& result, std::size_t context, Screen& screen) {
  const std::vector<LineCost>& lines = std::get<Annotation>(result.report).lines;
  screen.out << printable(Figures(result).headline()) << '\n';
  std::optional<FunctionId> named;
  const auto are_together = [](const LineCost& a, const LineCost& b) {
    return a.function == b.function && a.file == b.file;
  };
  for_each_run(lines, are_together, [&](std::span<const LineCost> own) {
    if (std::exchange(named, own.front().function) != own.front().function)
      print_function_name(result, own.front().function, screen);
    print_file(result, own, context, screen);
  });
  if (std::any_of(lines.begin(), lines.end(), [](const LineCost& line) { return line.is_estimated; }))
    screen.out << '\n' << kEstimateLegend << '\n';
}

void print_instructions(const Result& result, Screen& screen) {
  const std::vector<InstructionRow>& rows = std::get<Disassembly>(result.report).instructions;
  screen.out << printable(Figures(result).headline()) << '\n';
  const auto are_together = [](const InstructionRow& a, const InstructionRow& b) { return a.function == b.function; };
  for_each_run(rows, are_together, [&](std::span<const InstructionRow> own) { print_function(result, own, screen); });
  if (std::any_of(rows.begin(), rows.end(),
                  [](const InstructionRow& row) { return row.columns.front().inclusive.is_estimated; }))
    screen.out << '\n' << kEstimateLegend << '\n';
}

}  // namespace profkit
