#include "apps/profkit/print/top_table.h"

#include <fmt/format.h>

#include "apps/profkit/print/figures.h"
#include "apps/profkit/print/text_table.h"
#include "libanalysis/support/printable.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

class TopTable {
 public:
  explicit TopTable(const TopReport& report) : report_(report) {}

  void print(Output& out, std::size_t width) {
    print_heading(out, width);
    if (report_.rows.empty()) return;
    has_several_figures(report_.columns) ? add_several_figures() : add_one_metric();
    add_names(width);

    TextTable table(aligns_);
    table.add(titles_);
    for (std::size_t row = 0; row < cells_.size(); ++row)
      table.add(cells_[row], Colour::none, report_.by == GroupBy::function ? report_.rows[row].file : "");
    table.print(out << '\n', width);
    print_legends(out);
  }

 private:
  std::string amount(Cost cost, bool is_estimated = false) const {
    return marked(readable_amount(cost, report_.metric.unit), is_estimated);
  }
  std::string_view noun() const { return report_.by == GroupBy::label ? "value" : kGroupNames[row_of(report_.by)]; }

  template <typename Test>
  bool any_row(Test test) const {
    return std::any_of(report_.rows.begin(), report_.rows.end(), test);
  }

  template <typename Cell>
  void add_column(std::string_view title, Cell cell, Align align = Align::right) {
    titles_.emplace_back(title);
    aligns_.push_back(align);
    for (std::size_t row = 0; row < cells_.size(); ++row) cells_[row].emplace_back(cell(report_.rows[row]));
  }

  std::string totals() const {
    const Metric& metric = report_.metric;
    const bool names_unit =
        metric.unit != kEventsUnit && !is_time_or_size(metric.unit) && !contains(metric.name, metric.unit);
    if (report_.column_totals.empty())
      return fmt::format("{}: {}{}", metric.name, amount(report_.total, report_.is_total_estimated),
                         names_unit ? ' ' + metric.unit : "");
    std::vector<std::string> parts;
    for (std::size_t index = 0; index < report_.columns.size(); ++index)
      parts.push_back(report_.columns[index].title + ": " +
                      column_figure(report_.column_totals[index], report_.columns[index]));
    return join(parts, ", ");
  }

  void print_heading(Output& out, std::size_t width) const {
    const std::size_t count = report_.row_count;
    const std::string rows =
        report_.by == GroupBy::process && count != 1 ? fmt::format("{} processes", count) : count_of(count, noun());
    out << printable(totals()) << " in " << rows
        << (report_.rows.size() < count ? fmt::format(", the first {} shown\n", report_.rows.size()) : "\n");
    if (report_.whole != report_.total)
      out << "this is a difference; percentages are of " << amount(report_.whole) << '\n';
    if (report_.other_metrics.empty()) return;
    const std::string line = printable("also, with --metric: " + join(report_.other_metrics, ", "));
    out << (width > 0 ? cut_to_width(line, width) : line) << '\n';
  }

  void add_one_metric() {
    const bool has_callers = report_.by <= GroupBy::line;
    add_column(has_callers ? "self" : "cost",
               [&](const TopRow& row) { return amount(row.self, figures_of(row).self.is_marked()); });
    if (report_.has_margins) add_column("error", [&](const TopRow& row) { return "±" + amount(row.self_margin); });
    add_column("%", [&](const TopRow& row) { return percent(row.self, report_.whole); });
    if (report_.has_bounds) {
      add_column("lowest", [&](const TopRow& row) { return amount(row.self_bounds.value_or(Range()).low); });
      add_column("highest", [&](const TopRow& row) { return amount(row.self_bounds.value_or(Range()).high); });
    }
    if (!has_callers) return;
    add_column("inclusive",
               [&](const TopRow& row) { return amount(row.inclusive, figures_of(row).inclusive.is_marked()); });
    if (report_.has_margins) add_column("error", [&](const TopRow& row) { return "±" + amount(row.inclusive_margin); });
    add_column("%", [&](const TopRow& row) { return percent(row.inclusive, report_.whole); });
    if (!any_row([](const TopRow& row) { return row.calls.has_value(); })) return;
    const std::string uncounted = report_.by == GroupBy::function ? "inlined" : "";
    add_column("calls", [&](const TopRow& row) {
      return row.calls ? marked(with_commas(*row.calls), report_.are_calls_estimated) : uncounted;
    });
  }

  void add_several_figures() {
    const auto figure = report_.sort == SortBy::inclusive ? &ColumnFigures::inclusive : &ColumnFigures::self;
    for (std::size_t index = 0; index < report_.columns.size(); ++index) {
      const MetricColumn& column = report_.columns[index];
      add_column(column.title, [&](const TopRow& row) { return column_figure(row.columns[index].*figure, column); });
      if (index == 0 && !column.divisor)
        add_column("%", [&](const TopRow& row) { return percent((row.columns[index].*figure).cost, report_.whole); });
    }
  }

  void add_names(std::size_t width) {
    const auto name_of = [](const TopRow& row) { return row.name; };
    if (report_.by == GroupBy::line) {
      const auto place_of = [](const TopRow& row) {
        return fmt::format("{}:{}", base_name(or_unknown(row.file.empty() ? row.object : row.file)),
                           row.line == 0 ? "?" : std::to_string(row.line));
      };
      add_column("line", place_of, Align::left);
      return add_column("function", name_of, Align::name);
    }
    const std::string_view usual = width == 0 ? "" : report_.rows.front().object;
    if (report_.by == GroupBy::function && any_row([&](const TopRow& row) { return row.object != usual; }))
      add_column(
          "object", [](const TopRow& row) { return base_name(row.object); }, Align::aside);
    add_column(noun(), name_of, groups_functions(report_.by) ? Align::name : Align::left);
  }

  void print_legends(Output& out) const {
    if (has_several_figures(report_.columns) && report_.sort == SortBy::inclusive)
      out << "\nthe figures are inclusive\n";
    if (report_.has_margins) out << "\n± is the 95% interval from sampling alone; runs may differ by more\n";
    const auto has_mark = [](const ColumnFigures& own) { return own.self.is_marked() || own.inclusive.is_marked(); };
    const auto is_estimated = [&](const TopRow& row) {
      return has_mark(figures_of(row)) || std::any_of(row.columns.begin(), row.columns.end(), has_mark);
    };
    if (!report_.is_total_estimated && !report_.are_calls_estimated && !any_row(is_estimated)) return;
    out << '\n' << kEstimateLegend;
    if (report_.metric.has_estimated_stacks()) {
      out << "\nthe time is " << printable(report_.metric.description);
    } else if (report_.by == GroupBy::line) {
      out << "\nfor the lines of inlined code, record with --dump-instr=yes and keep the binary";
    } else if (!report_.has_bounds) {
      out << " (see top --bounds and fold --explain)";
    }
    out << '\n';
  }

  const TopReport& report_;
  std::vector<std::string> titles_;
  std::vector<Align> aligns_;
  std::vector<std::vector<std::string>> cells_{report_.rows.size()};
};

}  // namespace

void print_top_table(const TopReport& report, Output& out, std::size_t width) { TopTable(report).print(out, width); }

}  // namespace profkit
