#include "libanalysis/reports/diff_text.h"

#include <fmt/format.h>

#include <cmath>

#include "libanalysis/model/memory_metrics.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

std::string margin_text(const Change& change, std::string_view unit) {
  return change.margin ? "±" + readable_amount(*change.margin, unit) : "";
}

void print_totals(const DiffReport& report, Page& page) {
  const std::string mark = report.provenance.has_estimated_total ? "~" : "";
  std::vector<Page::Row> rows;
  for (const auto& [metric, new_metric, unit, change] : report.totals) {
    const bool names_unit = unit != kEventsUnit && !is_time_or_size(unit) && !contains(metric, unit);
    rows.push_back({{metric + (new_metric == metric ? "" : " / " + new_metric) + (names_unit ? " (" + unit + ")" : ""),
                     mark + readable_amount(change.base, unit), mark + readable_amount(change.next, unit),
                     mark + signed_number(change.delta(), unit), margin_text(change, unit),
                     signed_percent(change.delta(), change.base),
                     change.margin && !change.is_real && change.delta() != 0 ? "within the noise" : ""},
                    change.delta() == 0 ? Colour::none : colour_of(change.delta(), change.is_real)});
  }
  page.table({{"total", Align::left, true}, {"base"}, {"new"}, {"change"}, {"noise"}, {"%"}, {"", Align::left}}, rows);
}

void print_rows(const DiffView& view, const std::vector<const DiffRow*>& rows, Page& page) {
  const std::string& unit = view.report.totals.front().unit;
  std::vector<Page::Row> lines;
  for (const DiffRow* row : rows) {
    const Change& self = row->self;
    const bool has_calls = row->calls && row->calls->delta() != 0;
    lines.push_back(
        {{(row->is_self_estimated ? "~" : "") + signed_number(self.delta(), unit), margin_text(self, unit),
          signed_percent(self.delta(), self.base), signed_percent(self.delta(), view.report.totals.front().change.base),
          (row->is_inclusive_estimated ? "~" : "") + signed_number(row->inclusive.delta(), unit),
          has_calls ? signed_number(row->calls->delta(), "") : "", why_changed(*row, self),
          view.by == GroupBy::function ? std::string(base_name(row->object)) : "", row->name},
         colour_of(self.delta(), self.is_real),
         view.by == GroupBy::function ? std::optional(function_of(*row)) : std::nullopt,
         former_name(*row)});
  }
  page.table({{"self"},
              {"noise"},
              {"of own"},
              {"of total"},
              {"inclusive"},
              {"calls"},
              {"why", Align::left},
              {"object", Align::aside, true},
              {std::string(kGroupNames[row_of(view.by)]), Align::name, true}},
             lines);
}

/// Drops the rows past the limit, and says so.
void begin_list(std::string_view title, std::vector<const DiffRow*>& rows, std::size_t limit, Page& page) {
  const std::string count = with_commas(static_cast<std::int64_t>(rows.size()));
  page.heading(rows.size() > limit ? fmt::format("{}: the first {} of {}", title, limit, count) : title);
  rows.resize(std::min(rows.size(), limit));
}

void print_changes(const DiffView& view, Page& page) {
  constexpr std::size_t kNoisyRowsShown = 5;
  // Two runs of one program differ by more.
  constexpr double kCrumb = 1e-5;
  const double least = page.is_brief() ? kCrumb * std::abs(view.report.totals.front().change.base) : 0;
  std::vector<const DiffRow*> real, undecided, noisy;
  std::size_t crumbs = 0;
  for (const DiffRow& row : view.report.rows) {
    if (std::abs(row.self.delta()) > least) {
      (row.self.is_real ? real : (row.self.runs_to_decide > 0 ? undecided : noisy)).push_back(&row);
    } else if (row.self.delta() != 0) {
      ++crumbs;
    }
  }
  const auto section = [&](std::string_view title, std::vector<const DiffRow*>& rows, std::size_t limit) {
    if (rows.empty()) return;
    begin_list(title, rows, limit, page);
    print_rows(view, rows, page);
  };
  if (real.empty() && undecided.empty() && crumbs == 0)
    page.sentence(noisy.empty() ? "No self cost changed." : "No self cost changed by more than the noise.",
                  Colour::none);
  const std::size_t few = view.limit == SIZE_MAX ? view.limit : std::min(view.limit, kNoisyRowsShown);
  section("Changes in self cost", real, view.limit);
  section("Undecided", undecided, few);
  if (!undecided.empty()) {
    const std::size_t more =
        undecided.front()->self.runs_to_decide - std::min(view.report.base_runs, view.report.new_runs);
    page.sentence(
        fmt::format("Among so many figures, some exceed their noise by chance. About {} a side would decide the first.",
                    count_of(more, "more run")),
        Colour::none);
  }
  section("Within the noise", noisy, few);
  if (crumbs > 0)
    page.sentence(fmt::format("Left out: {} below 0.001% of the total.", count_of(crumbs, "change")), Colour::dim);
  if (std::any_of(real.begin(), real.end(),
                  [](const DiffRow* row) { return row->is_self_estimated || row->is_inclusive_estimated; })) {
    page.sentence(kEstimateLegend, Colour::none);
  }
}

void print_refactorings(const DiffView& view, Page& page) {
  constexpr std::size_t kMostShown = 10;
  constexpr double kLeastShare = 1e-4;  // as for causes
  const DiffReport::Total& total = view.report.totals.front();
  std::vector<const DiffRow*> rows;
  for (const DiffRow& row : view.report.rows) {
    const bool matters = std::max(row.inclusive.base, row.inclusive.next) >= kLeastShare * total.change.base;
    if (matters && !how_refactored(row).empty()) rows.push_back(&row);
  }
  if (rows.empty()) return;
  std::ranges::stable_sort(rows, std::greater(), [](const DiffRow* row) { return row->inclusive.next; });
  begin_list("Compared across a refactoring", rows,
             view.limit == SIZE_MAX ? view.limit : std::min(view.limit, kMostShown), page);
  std::vector<Page::Row> lines;
  for (const DiffRow* row : rows) {
    const std::string mark = row->is_self_estimated ? "~" : "";
    lines.push_back({{mark + readable_amount(row->self.base, total.unit),
                      mark + readable_amount(row->self.next, total.unit), how_refactored(*row), row->name},
                     Colour::none,
                     function_of(*row),
                     former_name(*row)});
  }
  page.table({{"base self"}, {"new self"}, {"how", Align::left, true}, {"function", Align::name, true}}, lines);
}

/// A leak need not show in the peak, nor in all that was allocated.
void point_to_leak(const DiffReport& report, Page& page) {
  for (const DiffReport::Total& total : std::span(report.totals).subspan(1)) {
    if (total.metric == kInuseSpace.name && total.change.is_real && total.change.delta() > 0)
      page.sentence_about("More is still allocated at the end: ", "--metric inuse_space", " shows where.",
                          Colour::none);
  }
}

void print_method(const DiffReport& report, Page& page) {
  if (report.noise == NoiseSource::sampling) {
    page.sentence(
        "Noise is the 95% interval. One run a side covers sampling error only: repeat runs with --base and --new.",
        Colour::dim);
  } else if (report.noise == NoiseSource::runs) {
    page.sentence(fmt::format("Figures are means of {} and {} runs. Noise is the 95% interval, from their spread.",
                              report.base_runs, report.new_runs),
                  Colour::dim);
  }
  if (report.outliers > 0)
    page.sentence(fmt::format("They leave out {} far from the others.", count_of(report.outliers, "run")), Colour::dim);
}

/// What follows the limit itself.
std::string outcome_of(const Gate::Verdict& verdict) {
  const Change& change = verdict.change;
  return fmt::format(" {}: {}{} changed by {}{} ({}){}", verdict.trips() ? "exceeded" : "kept",
                     verdict.is_of_medians ? "the median of " : "", verdict.metric, verdict.is_estimated ? "~" : "",
                     signed_number(change.delta(), verdict.unit), signed_percent(change.delta(), change.base),
                     verdict.is_above && !verdict.trips()
                         ? ", which is within the noise of " + margin_text(change, verdict.unit)
                         : "");
}

void print_verdicts(std::vector<Gate::Verdict> verdicts, Page& page) {
  if (page.is_brief()) std::stable_partition(verdicts.begin(), verdicts.end(), std::mem_fn(&Gate::Verdict::trips));
  for (const Gate::Verdict& verdict : verdicts)
    page.sentence_about("Limit ", verdict.limit, outcome_of(verdict), verdict.trips() ? Colour::red : Colour::green);
}

/// In place of a verdict, where there is no limit.
void print_gist(const DiffReport& report, Page& page) {
  const DiffReport::Total& total = report.totals.front();
  const Change& change = total.change;
  const std::string amount =
      fmt::format(" changed by {}{} ({})", report.provenance.has_estimated_total ? "~" : "",
                  signed_number(change.delta(), total.unit), signed_percent(change.delta(), change.base));
  page.sentence_about(
      "", total.metric,
      change.delta() == 0 ? " did not change." : amount + (change.is_real ? "." : ", which is within the noise."),
      Colour::bold);
}

}  // namespace

void print_diff(const DiffView& view, Page& page) {
  const DiffReport& report = view.report;
  if (page.is_brief()) view.verdicts.empty() ? print_gist(report, page) : print_verdicts(view.verdicts, page);
  print_totals(report, page);
  point_to_leak(report, page);
  if (report.new_scale != 1)
    page.sentence(fmt::format("The new side is scaled by {:.4g}.", report.new_scale), Colour::none);
  if (!report.causes.empty()) page.heading("Where the change comes from");
  print_causes(report, page);
  page.begin_details(fmt::format("Changes by {}", kGroupNames[row_of(view.by)]));
  print_changes(view, page);
  print_refactorings(view, page);
  print_method(report, page);
  page.end_details();
  if (!page.is_brief()) print_verdicts(view.verdicts, page);
}

std::string describe(const Gate::Verdict& verdict) { return "Limit " + verdict.limit + outcome_of(verdict); }

}  // namespace profkit
