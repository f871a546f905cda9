#include "libanalysis/reports/diff_text.h"

#include <fmt/format.h>

#include <cmath>

#include "libanalysis/names/names.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

std::string signed_number(double value, std::string_view unit) {
  return (std::llround(value) > 0 ? "+" : "") + readable_amount(value, unit);
}
std::string margin_of(const Change& change, std::string_view unit) {
  return change.margin ? "±" + readable_amount(*change.margin, unit) : "";
}

std::string signed_percent(double part, double whole) {
  if (whole == 0) return "-";
  const double share = 100 * part / std::abs(whole);
  return part == 0 ? "0%" : fmt::format("{:+.{}f}%", share, std::abs(share) < 1 ? 2 : 1);
}

Colour colour_of(double delta, bool is_real) {
  return !is_real ? Colour::dim : (delta > 0 ? Colour::red : Colour::green);
}

FunctionView function_of(const DiffRow& row) { return {row.name, row.object, row.file}; }

void print_totals(const DiffReport& report, Page& page) {
  const std::string mark = report.provenance.has_estimated_total ? "~" : "";
  std::vector<Page::Row> rows;
  for (const auto& [metric, new_metric, unit, change] : report.totals) {
    const bool names_unit = unit != kEventsUnit && !is_time_or_size(unit) && !contains(metric, unit);
    rows.push_back({{metric + (new_metric == metric ? "" : " / " + new_metric) + (names_unit ? " (" + unit + ")" : ""),
                     mark + readable_amount(change.base, unit), mark + readable_amount(change.next, unit),
                     mark + signed_number(change.delta(), unit), margin_of(change, unit),
                     signed_percent(change.delta(), change.base),
                     change.margin && !change.is_real && change.delta() != 0 ? "within the noise" : ""},
                    change.delta() == 0 ? Colour::none : colour_of(change.delta(), change.is_real)});
  }
  page.table({{"total", Align::left, true}, {"base"}, {"new"}, {"change"}, {"noise"}, {"%"}, {"", Align::left}}, rows);
}

/// The ends of a path, which say the most.
std::vector<Page::Step> steps_of(const Cause& cause, const DiffReport& report) {
  constexpr std::size_t kLastShown = 4;
  std::vector<Page::Step> steps;
  for (const std::size_t index : cause.path) {
    const FunctionView function = function_of(report.rows[index]);
    steps.push_back({readable_name(function), function});
  }
  // One that is left out would take as much room as its name.
  if (steps.size() <= kLastShown + 2) return steps;
  steps[1] = {fmt::format("({} callers)", steps.size() - kLastShown - 1)};
  steps.erase(steps.begin() + 2, steps.end() - kLastShown);
  return steps;
}

void print_causes(const DiffReport& report, Page& page) {
  if (!report.causes.empty()) page.heading("Where the change comes from");
  for (const Cause& cause : report.causes) {
    const DiffRow& row = report.rows[cause.path.back()];
    const bool is_own = cause.change == row.self.delta();
    const std::string reason = why_changed(row, is_own ? row.self : row.inclusive);
    const bool is_estimated = is_own ? row.is_self_estimated : row.is_inclusive_estimated;
    page.path(fmt::format("{}{} ({} of the base) {}{}{}", is_estimated ? "~" : "",
                          signed_number(cause.change, report.totals.front().unit),
                          signed_percent(cause.change, report.totals.front().change.base),
                          is_own ? "in the last function itself" : "in and below the last function",
                          reason.empty() ? "" : ": " + reason, cause.has_other_paths ? "; also along other paths" : ""),
              steps_of(cause, report), colour_of(cause.change, true));
  }
}

void print_rows(const DiffView& view, const std::vector<const DiffRow*>& rows, Page& page) {
  const std::string& unit = view.report.totals.front().unit;
  std::vector<Page::Row> lines;
  for (const DiffRow* row : rows) {
    const Change& self = row->self;
    const bool has_calls = row->calls && row->calls->delta() != 0;
    lines.push_back(
        {{(row->is_self_estimated ? "~" : "") + signed_number(self.delta(), unit), margin_of(self, unit),
          signed_percent(self.delta(), self.base), signed_percent(self.delta(), view.report.totals.front().change.base),
          (row->is_inclusive_estimated ? "~" : "") + signed_number(row->inclusive.delta(), unit),
          has_calls ? signed_number(row->calls->delta(), "") : "", why_changed(*row, self),
          view.by == GroupBy::function ? std::string(base_name(row->object)) : "", row->name},
         colour_of(self.delta(), self.is_real),
         view.by == GroupBy::function ? std::optional(function_of(*row)) : std::nullopt});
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
    page.heading(rows.size() > limit ? fmt::format("{}: the first {} of {}", title, limit,
                                                   with_commas(static_cast<std::int64_t>(rows.size())))
                                     : title);
    rows.resize(std::min(rows.size(), limit));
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
  return fmt::format(
      " {}: {}{} changed by {} ({}){}", verdict.trips() ? "exceeded" : "kept",
      verdict.is_of_medians ? "the median of " : "", verdict.metric, signed_number(change.delta(), verdict.unit),
      signed_percent(change.delta(), change.base),
      verdict.is_above && !verdict.trips() ? ", which is within the noise of " + margin_of(change, verdict.unit) : "");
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

std::string why_changed(const DiffRow& row, const Change& cost) {
  if (row.presence != DiffRow::Presence::both) return row.presence == DiffRow::Presence::added ? "new" : "vanished";
  if (!row.calls) return "";
  const std::string calls = row.calls->delta() > 0 ? "more calls" : "fewer calls";
  const std::string price = cost.next * row.calls->base > cost.base * row.calls->next ? "dearer" : "cheaper";
  const std::string reasons[] = {"", calls, price + " per call", calls + ", " + price};
  return reasons[row_of(reason_for(cost, *row.calls))];
}

void print_diff(const DiffView& view, Page& page) {
  const DiffReport& report = view.report;
  if (page.is_brief()) view.verdicts.empty() ? print_gist(report, page) : print_verdicts(view.verdicts, page);
  print_totals(report, page);
  if (report.new_scale != 1)
    page.sentence(fmt::format("The new side is scaled by {:.4g}.", report.new_scale), Colour::none);
  print_causes(report, page);
  page.begin_details(fmt::format("Changes by {}", kGroupNames[row_of(view.by)]));
  print_changes(view, page);
  print_method(report, page);
  page.end_details();
  if (!page.is_brief()) print_verdicts(view.verdicts, page);
}

std::string describe(const Gate::Verdict& verdict) { return "Limit " + verdict.limit + outcome_of(verdict); }

}  // namespace profkit
