#include "libanalysis/diff/gate.h"

#include <fmt/core.h>

#include "libanalysis/support/regex.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

/// Two groups for each run: the other functions, and those whose name on either side matches.
std::vector<Groups> split_by(const Regex& pattern, std::span<const Run> runs, const Matching& matching) {
  Column<bool, Groups::Id> matches(matching.rows.size());
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const FunctionSet used = runs[run].profile->used_functions();
    for (const FunctionId id : used.ids())
      matches[matching.groups[run].of[id]] |= used[id] && pattern.is_in(runs[run].profile->symbols.name(id));
  }
  std::vector<Groups> halves = matching.groups;
  for (Groups& groups : halves) {
    groups.count = 2;
    for (Groups::Id& id : groups.of) id = static_cast<Groups::Id>(matches[id] ? 1 : 0);
  }
  return halves;
}

}  // namespace

Gate::Gate(std::string_view text) : text_(text) {
  const bool has_pattern = contains(text, "@");
  const std::string_view limit = take_until(text, '@');
  const std::size_t equals = limit.rfind('=');
  if (equals != std::string_view::npos) metric_ = trim(limit.substr(0, equals));
  amount_ = Amount::parse(trim(limit.substr(equals + 1)));
  pattern_ = text;
  if (has_pattern && pattern_.empty()) throw Error("a pattern must follow the @");
}

Gate::Verdict Gate::check(const Comparison& comparison) const {
  const std::vector<Run> runs = comparison.runs_in(metric_);
  Verdict verdict{text_, runs.front().metric.name};
  if (pattern_.empty()) {
    if (comparison.options().normalize && verdict.metric == comparison.runs().front().metric.name) {
      throw Error(fmt::format("the limit '{}' cannot trip, since normalizing makes the totals equal", text_));
    }
    verdict.change = total_change(runs);
  } else {
    const Matching functions = comparison.options().by == GroupBy::function
                                   ? comparison.matching()
                                   : match_runs(runs, GroupBy::function, comparison.options().exact_names);
    const std::optional<DiffRow> row = group_changes(runs, split_by(Regex(pattern_), runs, functions)).back();
    if (!row) throw Error(fmt::format("the limit '{}' matches no function on either side", text_));
    verdict.change = row->inclusive;
  }
  verdict.is_above = verdict.change.delta() > amount_.of(std::abs(verdict.change.base));
  return verdict;
}

}  // namespace profkit
