#include "libanalysis/diff/cause_lines.h"

#include <cmath>

#include "libanalysis/support/text.h"

namespace profkit {
namespace {

bool is_system_path(std::string_view path) {
  constexpr std::string_view kStarts[] = {"/usr/include/", "/usr/lib", "/usr/local/go/", "/lib/",
                                          "/lib64/",       "/rustc/",  "[kernel"};
  const auto starts = [&](std::string_view start) { return path.starts_with(start); };
  return std::any_of(std::begin(kStarts), std::end(kStarts), starts) || contains(path, "/include/c++/");
}

/// Chooses among the lines of one function.
class LineChoice {
 public:
  LineChoice(const Cause& cause, const std::vector<ChangedLine>& lines) : cause_(cause), lines_(lines) {}

  /// Those that changed by themselves, or also by what they call.
  std::vector<ChangedLine> within(bool is_self) const {
    return largest([&](const ChangedLine& line) { return (is_self ? line.self : line.inclusive).delta(); });
  }

  std::vector<ChangedLine> calling(SideGraph::Index callee) const {
    return largest([&](const ChangedLine& line) {
      const bool calls = std::binary_search(line.callees.begin(), line.callees.end(), callee);
      return calls ? line.inclusive.delta() : 0;
    });
  }

 private:
  template <typename AmountOf>
  std::vector<ChangedLine> largest(AmountOf amount_of) const {
    constexpr std::size_t kMostLines = 3;
    constexpr double kWorthNaming = 0.1;  // of the cause
    std::vector<ChangedLine> chosen;
    for (const ChangedLine& line : lines_) {
      const double amount = amount_of(line);
      if (line.shown().number > 0 && amount / cause_.change >= kWorthNaming) chosen.emplace_back(line).blamed = amount;
    }
    // Where inlined frames are unknown, the lines of headers are among a function's own.
    std::ranges::stable_sort(chosen, {}, [](const ChangedLine& line) {
      return std::pair(is_system_path(line.shown().file), -std::abs(line.blamed));
    });
    chosen.resize(std::min(chosen.size(), kMostLines));
    return chosen;
  }

  const Cause& cause_;
  const std::vector<ChangedLine>& lines_;
};

/// Whether the function is as it was, or had better not be called at all. Then its caller's line is to blame.
bool lies_in_the_call(const Cause& cause, const DiffRow& row) {
  if (cause.is_new_call || row.presence != DiffRow::Presence::both) return true;
  return row.calls && reason_for(row.inclusive, *row.calls) == DiffRow::Reason::calls;
}

/// `lines` and `ids` have an entry for each step of the path.
std::vector<ChangedLine> lines_for(const Cause& cause, const DiffReport& report,
                                   std::span<const std::vector<ChangedLine>> lines,
                                   std::span<const SideGraph::Index> ids) {
  const DiffRow& last = report.rows[cause.path.back()];
  std::vector<ChangedLine> own = LineChoice(cause, lines.back()).within(cause.change == last.self.delta());
  const bool has_own = !own.empty() && !is_system_code(last);
  if (has_own && (cause.is_with_libraries || !lies_in_the_call(cause, last))) return own;
  for (std::size_t step = ids.size() - 1; step-- > 0;) {
    const DiffRow& caller = report.rows[cause.path[step]];
    if (!has_own && (is_system_code(caller) || caller.file.empty())) continue;
    std::vector<ChangedLine> sites = LineChoice(cause, lines[step]).calling(ids[step + 1]);
    if (sites.empty() || (has_own && is_system_path(sites.front().shown().file))) break;
    if (has_own && last.presence != DiffRow::Presence::both) sites.push_back(own.front());
    return sites;
  }
  return own;
}

}  // namespace

bool is_system_code(const DiffRow& row) { return is_system_path(row.object) || is_system_path(row.file); }

void add_lines(std::vector<Cause>& causes, const Comparison& comparison, const DiffReport& report) {
  std::vector<SideGraph::Index> ids;
  for (const Cause& cause : causes) {
    for (const std::size_t row : cause.path) ids.push_back(report.rows[row].id);
  }
  const std::vector<std::vector<ChangedLine>> lines = comparison.lines_of(ids);
  std::size_t first = 0;
  for (Cause& cause : causes) {
    const std::size_t count = cause.path.size();
    cause.lines =
        lines_for(cause, report, std::span(lines).subspan(first, count), std::span(ids).subspan(first, count));
    first += count;
  }
}

}  // namespace profkit
