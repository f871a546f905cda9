#include "formats/callgrind/header.h"

#include <fmt/format.h>

#include "formats/callgrind/marks.h"
#include "formats/common/legend.h"
#include "formats/common/provenance_text.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit::callgrind {
namespace {

// Xdebug: "Time_(10ns)", "Memory_(bytes)". pprof: "cpu(ms)".
std::string_view unit_in_name(std::string_view event) {
  const std::size_t open = event.rfind('(');
  if (open == std::string_view::npos || !event.ends_with(')') || open + 2 == event.size()) return kEventsUnit;
  return event.substr(open + 1, event.size() - open - 2);
}

}  // namespace

bool Header::is_key(std::string_view key) {
  constexpr std::string_view kKeys[] = {"version", "creator",   "pid",    "cmd",   "part",    "thread",
                                        "desc",    "positions", "events", "event", "summary", "totals"};
  return std::find(std::begin(kKeys), std::end(kKeys), key) != std::end(kKeys);
}

bool Header::is_from_profkit() const { return creator_.starts_with(kCreator); }

/// Xdebug 2 did not name itself at first.
bool Header::is_from_xdebug() const {
  return creator_.starts_with("xdebug") || (creator_.empty() && version_ == "0.9.6");
}

/// cachegrind does not name itself, and describes the caches only if it simulates them.
bool Header::is_from_cachegrind(bool is_simple) const {
  if (!creator_.empty()) return false;
  return describes_caches_ || (version_.empty() && is_simple && !profile_.metadata.command.empty() &&
                               profile_.metrics.stored[columns_.front()].name == "Ir");
}

std::string_view Header::unit_of(std::string_view event) const {
  for (const auto& [name, unit] : units_) {
    if (name == event) return unit;
  }
  // event: sysTime : sysTime (elapsed ms)
  for (const Definition& definition : definitions_) {
    if (definition.name != event) continue;
    const std::string_view remark = unit_in_name(definition.description);
    const std::string_view unit = remark.substr(remark.rfind(' ') + 1);
    if (is_time(unit)) return unit;
  }
  if (is_from_valgrind() && event == "sysTime") return "ms";
  if (is_from_xdebug() && event == "Time") return "microseconds";
  if (is_from_xdebug() && event == "Memory") return "bytes";
  return unit_in_name(event);
}

void Header::read(std::string_view key, std::string_view value) {
  if (key == "version") {
    version_ = value;
    const auto major = parse_integer<int>(value.substr(0, value.find('.')));
    if (!major || *major > 1)
      throw Error(fmt::format("version {} of the callgrind format is not known", excerpt(value)));
  } else if (key == "creator") {
    creator_ = value;
  } else if (key == "cmd") {
    if (profile_.metadata.command.empty()) profile_.metadata.command = value;
  } else if (key == "pid" || key == "thread") {
    read_label(key == "pid" ? process_ : thread_, value);
  } else if (key == "desc") {
    read_description(value);
  } else if (key == "positions") {
    read_positions(value);
  } else if (key == "events") {
    read_events(value);
  } else if (key == "event") {  // event: L1m = I1mr + D1mr : L1 misses
    std::string_view formula = take_until(value, ':');
    const std::string_view name = trim(take_until(formula, '='));
    definitions_.push_back({std::string(name), std::string(trim(formula)), std::string(trim(value))});
  } else if (key == "summary" || key == "totals") {
    (key == "summary" ? summary_ : totals_) = value;
  }
}

void Header::read_comment(std::string_view line) {
  if (take_prefix(line, kUnitMark)) {
    const std::string_view event = take_word(line);
    units_.emplace_back(event, trim(line));
  } else if (take_prefix(line, kDefaultMark)) {
    profile_.metrics.default_name = line;
  } else if (line == kNoCountsMark) {
    counts_known_ = false;
  } else if (const std::optional<Legend> legend = Legend::parse(line)) {
    legend->apply_to(profile_.metadata);
  }
}

void Header::read_description(std::string_view text) {
  constexpr std::size_t kMostComments = 100;  // every part repeats its own
  Metadata& metadata = profile_.metadata;
  describes_caches_ = describes_caches_ || text.starts_with("I1 cache:");
  if (read_provenance(text, metadata.provenance)) return;
  if (is_from_profkit() && take_prefix(text, kPassDescription)) {
    metadata.passes.emplace_back(text);
  } else if (!text.ends_with(':') && !text.starts_with(kEstimateDescription) &&
             metadata.comments.size() < kMostComments &&
             std::find(metadata.comments.begin(), metadata.comments.end(), text) == metadata.comments.end()) {
    metadata.comments.emplace_back(text);
  }
}

void Header::read_events(std::string_view names) {
  // Nothing changes unless the whole line is valid.
  Metrics metrics = profile_.metrics;
  std::vector<std::size_t> columns;
  for (std::string_view name = take_word(names); !name.empty(); name = take_word(names)) {
    const std::size_t column = metrics.intern(name, unit_of(name));
    if (std::find(columns.begin(), columns.end(), column) != columns.end()) {
      throw Error(fmt::format("the event {} is listed twice", excerpt(name)));
    }
    columns.push_back(column);
  }
  if (columns.empty()) throw Error("the events: line names no event");
  profile_.metrics = std::move(metrics);
  columns_ = std::move(columns);
}

void Header::read_positions(std::string_view names) {
  std::vector<Subposition> kinds;
  for (std::string_view name = take_word(names); !name.empty(); name = take_word(names)) {
    if (name != "instr" && name != "line" && name != "bb") {
      throw Error(fmt::format("{} is no kind of position; the kinds are instr, bb and line", excerpt(name)));
    }
    kinds.push_back(name == "instr" ? Subposition::address
                                    : (name == "line" ? Subposition::line : Subposition::ignored));
  }
  if (kinds.size() > Subpositions().size()) throw Error("there are more than three kinds of position");
  subpositions_ = {};
  std::ranges::copy(kinds, subpositions_.begin());
}

void Header::read_label(std::optional<std::int64_t>& field, std::string_view value) {
  field = parse_integer<std::int64_t>(value);
  std::vector<Label> labels;
  if (process_) labels.push_back(profile_.symbols.number_label(kProcessLabel, *process_));
  if (thread_) labels.push_back(profile_.symbols.number_label(kThreadLabel, *thread_));
  labels_ = profile_.symbols.label_sets.intern(labels);
}

std::vector<Cost> Header::read_costs(std::string_view text) const {
  std::vector<Cost> costs(profile_.metrics.stored.size());
  for (const std::size_t column : columns_) costs[column] = parse_integer<Cost>(take_word(text)).value_or(0);
  return costs;
}

void Header::end_part(const Part& part) {
  const std::span<const Cost> sums = part.sums;
  const std::uint64_t line = part.last_line;
  if (columns_.empty()) input_.fail(line, "there is no events: line, so the file is cut off or no callgrind file");
  const bool is_cachegrind = is_from_cachegrind(part.is_simple);
  const bool has_footer = is_from_valgrind() || is_from_profkit();
  const std::size_t first = columns_.front();
  const std::vector<Cost> claimed = read_costs(totals_.value_or(summary_.value_or("")));
  const auto mismatch = [&](std::size_t column) {
    return fmt::format("its {} costs add up to {}, but its {} line says {}", profile_.metrics.stored[column].name,
                       with_commas(sums[column]), totals_ ? "totals:" : "summary:", with_commas(claimed[column]));
  };
  if (totals_ || (is_cachegrind && summary_)) {
    const auto differs = [&](std::size_t column) { return sums[column] != claimed[column]; };
    if (const auto column = std::find_if(columns_.begin(), columns_.end(), differs); column != columns_.end()) {
      if ((has_footer || is_cachegrind) && (sums[*column] < claimed[*column] || !part.has_last_newline)) {
        input_.report_cut_off(line, mismatch(*column));
      } else {
        input_.warn(line, mismatch(*column));
      }
    }
  } else if (is_cachegrind || is_from_profkit() || (has_footer && sums[first] < std::max<Cost>(claimed[first], 1))) {
    input_.report_cut_off(line, fmt::format("it lacks its closing {} line", is_cachegrind ? "summary:" : "totals:"));
  } else if (is_from_xdebug() && !summary_) {
    input_.warn(line, "the file is cut off or the run was aborted: calls that were open are missing");
    profile_.metadata.provenance.is_incomplete = true;
  } else if (is_from_xdebug()) {
    // Its summary includes the profiler's own time but not the shutdown, so only a gross excess says something.
    if (sums[first] / 2 > claimed[first]) input_.warn(line, mismatch(first) + "; a counter may have wrapped around");
  } else if (has_footer) {
    input_.warn(line, "the file may be cut off: it lacks its closing totals: line");
  } else if (sums[first] < claimed[first]) {
    input_.warn(line, "the file may be cut off: " + mismatch(first));
  }
  has_all_self_costs_ &=
      has_footer ? !input_.is_partial() : (totals_ || summary_) && sums[first] >= claimed[first] && claimed[first] > 0;
  summary_ = totals_ = std::nullopt;
}

// "Ir + 10 Bm + 100 * LLm"
std::optional<std::vector<Metric::Term>> Header::parse_formula(std::string_view formula) const {
  const std::vector<Metric> known = profile_.metrics.all();
  std::vector<Cost> factors(profile_.metrics.stored.size());
  while (!formula.empty()) {
    std::string_view term = trim(take_until(formula, '+'));
    const std::size_t digits = std::min(term.find_first_not_of("-0123456789"), term.size());
    const Cost factor = parse_integer<Cost>(term.substr(0, digits)).value_or(1);
    term = trim(term.substr(digits));
    take_prefix(term, "*");
    const auto used = std::find_if(known.begin(), known.end(), [&](const Metric& m) { return m.name == trim(term); });
    if (used == known.end()) return std::nullopt;
    for (const Metric::Term& part : used->terms) add_cost(factors[part.column], multiply_cost(part.factor, factor));
  }
  std::vector<Metric::Term> terms;
  for (std::size_t column = 0; column < factors.size(); ++column) {
    if (factors[column] != 0) terms.push_back({column, factors[column]});
  }
  return terms;
}

/// KCachegrind's, from the events that were recorded.
void Header::define_cycle_estimate() {
  constexpr std::pair<std::string_view, int> kCycles[] = {{"I1mr", 10},  {"D1mr", 10},  {"D1mw", 10},  {"ILmr", 100},
                                                          {"DLmr", 100}, {"DLmw", 100}, {"I2mr", 100}, {"D2mr", 100},
                                                          {"D2mw", 100}, {"Bcm", 10},   {"Bim", 10},   {"Ge", 20}};
  std::string formula;
  for (const auto& [event, cycles] : kCycles) {
    if (profile_.metrics.column_of(event)) formula += fmt::format(" + {} {}", cycles, event);
  }
  if (formula.empty() || !profile_.metrics.column_of("Ir") || profile_.metrics.column_of("CEst")) return;
  definitions_.push_back({"CEst", "Ir" + formula, "Cycle estimate, from a simulated machine"});
}

void Header::finish() {
  define_cycle_estimate();
  Metrics& metrics = profile_.metrics;
  for (const Definition& event : definitions_) {
    const auto is_same = [&](const Metric& metric) { return metric.name == event.name; };
    if (const auto column = metrics.column_of(event.name)) {
      metrics.stored[*column].description = event.description;
    } else if (event.formula.empty() || std::any_of(metrics.derived.begin(), metrics.derived.end(), is_same)) {
      continue;
    } else if (const auto terms = parse_formula(event.formula); terms && !terms->empty()) {
      if (metrics.derived.size() == Metrics::kMaxStored) throw Error("there are too many derived events");
      metrics.derived.push_back({event.name, metrics.stored[terms->front().column].unit, event.description, *terms});
    } else {
      input_.warn(0, fmt::format("ignored the event {}, whose formula uses an unknown event", excerpt(event.name)));
    }
  }
}

}  // namespace profkit::callgrind
