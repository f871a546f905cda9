#include "libanalysis/reports/line_changes.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "libanalysis/names/names.h"
#include "libanalysis/reports/callers.h"
#include "libanalysis/reports/change_words.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

std::set<SideGraph::Index> wanted_rows(const Comparison& comparison, std::string_view function) {
  std::set<SideGraph::Index> rows;
  std::exception_ptr miss;
  for (std::size_t run = 0; run < comparison.runs().size(); ++run) {
    try {
      for (const FunctionId id : find_functions(*comparison.runs()[run].profile, function))
        rows.insert(static_cast<SideGraph::Index>(comparison.matching().groups[run].of[id]));
    } catch (const Error&) {
      miss = std::current_exception();
    }
  }
  if (rows.empty()) std::rethrow_exception(miss);
  for (const Part& part : comparison.parts()) {
    if (rows.contains(part.function)) rows.insert(part.host);
  }
  return rows;
}

/// The lines of one function that follow each other in one file.
class FileTable {
 public:
  FileTable(const LineChanges& changes, std::string_view file, std::size_t context)
      : unit_(changes.total.unit), file_(file), context_(context) {
    if (const auto source = changes.sources.find(file); source != changes.sources.end()) source_ = &source->second;
  }

  std::string_view file() const { return file_; }

  void add(const ChangedLine& line) {
    const std::size_t number = line.next ? line.next->number : 0;
    if (number > 0) add_context_before(number);
    const auto amount = [&](double cost) {
      return cost == 0 ? "" : (line.is_estimated ? "~" : "") + readable_amount(cost, unit_);
    };
    const auto change = [&](double cost) {
      return cost == 0 ? "" : (line.is_estimated ? "~" : "") + signed_number(cost, unit_);
    };
    const auto place = [](std::uint32_t own) { return own == 0 ? "?" : std::to_string(own); };
    const bool has_moved = line.base && (!line.next || line.base->number != number);
    const double delta = line.inclusive.delta();
    rows_.push_back({{amount(line.self.base), amount(line.self.next), change(line.self.delta()), change(delta),
                      has_moved ? place(line.base->number) : (line.base ? "" : "new"),
                      line.next ? place(line.next->number) : "gone", line.text.value_or("")},
                     delta == 0 ? Colour::none : colour_of(delta, true)});
    if (number > 0) next_ = number + 1;
  }

  void print(Page& page) {
    if (next_ > 1) add_plain(next_ + context_);
    const bool is_found = source_ != nullptr && source_->path;
    const std::string missing =
        file_.empty() ? "no source file is known" : std::string(file_) + " (not found; see --source-dir)";
    page.sentence(is_found ? *source_->path : missing, Colour::none);
    page.table({{"base"}, {"new"}, {"change"}, {"inclusive"}, {"was"}, {"line"}, {"", Align::left, true}}, rows_);
  }

 private:
  void add_context_before(std::size_t number) {
    if (next_ > 1) add_plain(std::min(next_ + context_, number));
    if (number > next_ + context_) {
      if (next_ > 1 && source_ != nullptr && source_->path)
        rows_.push_back({{"", "", "", "", "", "...", ""}, Colour::dim});
      next_ = number - context_;
    }
    add_plain(number);
  }

  void add_plain(std::size_t end) {
    for (; source_ != nullptr && next_ < std::min(end, source_->lines.size()); ++next_)
      rows_.push_back({{"", "", "", "", "", std::to_string(next_), source_->lines[next_]}, Colour::dim});
  }

  std::string_view unit_, file_;
  std::size_t context_;
  const SourceFile* source_ = nullptr;
  std::size_t next_ = 1;
  std::vector<Page::Row> rows_;
};

void print_function(const LineChanges& changes, const LineChanges::Function& function, std::size_t context,
                    Page& page) {
  const DiffRow& row = function.row;
  const std::string former = former_name(row);
  const std::string how = how_refactored(row);
  page.heading((former.empty() ? "" : former + " -> ") + readable_name(function_of(row)) +
               (how.empty() ? "" : " (" + how + ")"));
  std::optional<FileTable> table;
  for (const ChangedLine& line : function.lines) {
    // The base's path can be another one for the same file.
    const bool is_same_file = table && base_name(table->file()) == base_name(line.shown().file);
    if (table && !is_same_file) table->print(page);
    if (!is_same_file) {
      const auto is_new_form = [&](const ChangedLine& other) {
        return other.next && base_name(other.next->file) == base_name(line.shown().file);
      };
      const auto on_new_side = std::find_if(function.lines.begin(), function.lines.end(), is_new_form);
      table.emplace(changes, (line.next || on_new_side == function.lines.end() ? line : *on_new_side).shown().file,
                    context);
    }
    table->add(line);
  }
  if (table) table->print(page);
}

}  // namespace

LineChanges line_changes(const Comparison& comparison, const DiffReport& report, std::string_view function,
                         std::size_t limit) {
  const std::set<SideGraph::Index> wanted = wanted_rows(comparison, function);
  LineChanges changes{report.totals.front()};
  for (const DiffRow& row : report.rows) {
    if (wanted.contains(row.id)) changes.functions.push_back({row, {}});
  }
  std::ranges::stable_sort(changes.functions, std::greater(),
                           [](const LineChanges::Function& own) { return std::abs(own.row.inclusive.delta()); });
  if (limit > 0) changes.functions.resize(std::min(changes.functions.size(), limit));
  std::vector<SideGraph::Index> ids;
  ids.reserve(changes.functions.size());
  for (const LineChanges::Function& own : changes.functions) ids.push_back(own.row.id);
  std::vector<std::vector<ChangedLine>> lines = comparison.lines_of(ids);
  for (std::size_t index = 0; index < ids.size(); ++index) changes.functions[index].lines = std::move(lines[index]);
  return changes;
}

void print_line_changes(const LineChanges& changes, std::size_t context, Page& page) {
  const auto& [metric, new_metric, unit, change] = changes.total;
  page.sentence(
      fmt::format("{}: {} to {} in all. Base, new and change are self costs; inclusive is the change with callees.",
                  metric, readable_amount(change.base, unit), readable_amount(change.next, unit)),
      Colour::none);
  bool has_estimates = false;
  for (const LineChanges::Function& function : changes.functions) {
    print_function(changes, function, context, page);
    has_estimates |= std::any_of(function.lines.begin(), function.lines.end(), std::mem_fn(&ChangedLine::is_estimated));
  }
  if (has_estimates) page.sentence(kEstimateLegend, Colour::none);
}

}  // namespace profkit
