#include "libanalysis/reports/change_words.h"

#include <fmt/format.h>

#include <cmath>

#include "libanalysis/names/names.h"
#include "libanalysis/names/short_names.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

/// The ends of a path, which say the most.
std::vector<Page::Step> steps_of(const Cause& cause, const DiffReport& report) {
  constexpr std::size_t kLastShown = 4;
  std::vector<Page::Step> steps;
  for (const std::size_t index : cause.path) {
    const FunctionView function = function_of(report.rows[index]);
    steps.push_back({readable_name(function), function, former_name(report.rows[index])});
  }
  // One that is left out would take as much room as its name.
  if (steps.size() <= kLastShown + 2) return steps;
  steps[1] = {fmt::format("({} callers)", steps.size() - kLastShown - 1)};
  steps.erase(steps.begin() + 2, steps.end() - kLastShown);
  return steps;
}

/// The folder and the file, which is enough to find it.
std::string_view path_end(std::string_view path) {
  const std::size_t last = path.rfind('/');
  const std::size_t before = last == std::string_view::npos || last == 0 ? last : path.rfind('/', last - 1);
  return before == std::string_view::npos ? path : path.substr(before + 1);
}

/// Generated code can have lines of any length.
std::string short_source(std::string_view line) {
  constexpr std::size_t kLongest = 120;
  constexpr unsigned kTopBits = 0xc0, kContinuation = 0x80;  // of UTF-8
  if (line.size() <= kLongest) return std::string(line);
  std::size_t size = kLongest;
  while (size > 0 && (static_cast<unsigned char>(line[size]) & kTopBits) == kContinuation) --size;
  return fmt::format("{}...", line.substr(0, size));
}

std::vector<Page::Quote> quotes_of(const Cause& cause, std::string_view unit) {
  std::vector<Page::Quote> quotes;
  for (const ChangedLine& line : cause.lines) {
    Page::Quote& quote = quotes.emplace_back();
    quote.figure = (line.is_estimated ? "~" : "") + signed_number(line.blamed, unit);
    quote.place = fmt::format("{}:{}{}", path_end(line.shown().file), line.shown().number, line.next ? "" : " (base)");
    if (line.text) quote.text = short_source(trim(*line.text));
  }
  return quotes;
}

std::string short_list(const std::vector<std::string>& names) {
  constexpr std::size_t kMostNamed = 2, kWidestName = 30;
  std::vector<std::string> shown;
  for (const std::string& name : std::span(names).first(std::min(names.size(), kMostNamed)))
    shown.push_back(fitted_name(bare_name(name), kWidestName));
  if (names.size() > kMostNamed) shown.push_back(fmt::format("{} more", names.size() - kMostNamed));
  return join(shown, ", ");
}

}  // namespace

std::string signed_number(double value, std::string_view unit) {
  return (std::llround(value) > 0 ? "+" : "") + readable_amount(value, unit);
}

std::string signed_percent(double part, double whole) {
  if (whole == 0) return "-";
  const double share = 100 * part / std::abs(whole);
  return part == 0 ? "0%" : fmt::format("{:+.{}f}%", share, std::abs(share) < 1 ? 2 : 1);
}

Colour colour_of(double delta, bool is_real) {
  return !is_real ? Colour::dim : (delta > 0 ? Colour::red : Colour::green);
}

std::string former_name(const DiffRow& row) {
  const std::optional<Matching::Row>& before = row.history.before;
  return before && before->name != row.name ? before->name : "";
}

std::string why_changed(const DiffRow& row, const Change& cost) {
  if (row.presence != DiffRow::Presence::both) return row.presence == DiffRow::Presence::added ? "new" : "vanished";
  if (row.inlining != DiffRow::Inlining::unchanged)
    return row.inlining == DiffRow::Inlining::begun ? "now inlined" : "no longer inlined";
  if (!row.calls) return "";
  const std::string calls = row.calls->delta() > 0 ? "more calls" : "fewer calls";
  const std::string price = cost.next * row.calls->base > cost.base * row.calls->next ? "dearer" : "cheaper";
  const std::string reasons[] = {"", calls, price + " per call", calls + ", " + price};
  return reasons[row_of(reason_for(cost, *row.calls))];
}

std::string how_refactored(const DiffRow& row) {
  std::vector<std::string> parts;
  if (const std::optional<Matching::Row>& before = row.history.before) {
    if (before->name != row.name)
      parts.emplace_back(bare_name(before->name) == bare_name(row.name) ? "new signature" : "renamed");
    for (const auto& [from, to] : {std::pair(before->object, row.object), std::pair(before->file, row.file)}) {
      if (!from.empty() && base_name(from) != base_name(to))
        parts.push_back("moved from " + std::string(base_name(from)));
    }
  }
  const auto add = [&](const std::vector<std::string>& names, std::string_view what) {
    if (!names.empty()) parts.push_back(fmt::format("{} {}", short_list(names), what));
  };
  add(row.inlined, "inlined");
  add(row.outlined, "outlined");
  add(row.history.old_pieces, "joined in");
  add(row.history.new_pieces, "split off");
  return join(parts, "; ");
}

void print_causes(const DiffReport& report, Page& page) {
  const DiffReport::Total& total = report.totals.front();
  for (const Cause& cause : report.causes) {
    const DiffRow& row = report.rows[cause.path.back()];
    const bool is_own = cause.change == row.self.delta();
    std::string reason = why_changed(row, is_own ? row.self : row.inclusive);
    if (cause.is_new_call && row.presence == DiffRow::Presence::both)
      reason = cause.change > 0 ? "newly called from there" : "no longer called from there";
    const std::string_view below = cause.is_with_libraries ? "in the last function and the libraries that it calls"
                                                           : "in and below the last function";
    const bool is_estimated = is_own ? row.is_self_estimated : row.is_inclusive_estimated;
    page.path(
        fmt::format("{}{} ({} of the base) {}{}{}", is_estimated ? "~" : "", signed_number(cause.change, total.unit),
                    signed_percent(cause.change, total.change.base), is_own ? "in the last function itself" : below,
                    reason.empty() ? "" : ": " + reason, cause.has_other_paths ? "; also along other paths" : ""),
        steps_of(cause, report), quotes_of(cause, total.unit), colour_of(cause.change, true));
  }
}

}  // namespace profkit
