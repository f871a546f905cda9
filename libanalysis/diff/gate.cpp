#include "libanalysis/diff/gate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "libanalysis/diff/metric_pairs.h"
#include "libanalysis/model/sampling.h"
#include "libanalysis/names/short_names.h"
#include "libanalysis/support/regex.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

using Rows = Column<bool, Groups::Id>;

/// The rows that a limit's pattern picks.
struct Limited {
  Limited(const Regex& pattern, std::span<const Run> runs, const Matching& matching)
      : all(matching.rows.size()), remaining(matching.rows.size()) {
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const FunctionSet used = runs[run].profile->used_functions();
      for (const FunctionId id : used.ids()) {
        if (!used[id]) continue;
        const Groups::Id row = matching.groups[run].of[id];
        const std::string_view name = runs[run].profile->symbols.name(id);
        all[row] |= pattern.is_in(name) || (contains(name, "(") && pattern.is_in(bare_name(name)));
        remaining[row] |= runs[run].is_new;
      }
    }
    for (const Groups::Id row : all.ids()) {
      remaining[row] &= all[row];
      if (all[row] && !remaining[row] && vanished.empty()) vanished = matching.rows[row_of(row)].name;
    }
  }

  Rows all;              ///< Their name on either side matches, with or without its signature.
  Rows remaining;        ///< Those that the new side has.
  std::string vanished;  ///< One of the others.
};

std::string nearest_names(std::string_view pattern, const Matching& matching) {
  take_prefix(pattern, "^");
  take_suffix(pattern, "$");
  std::vector<std::string_view> names;
  names.reserve(matching.rows.size());
  for (const Matching::Row& row : matching.rows) names.emplace_back(row.name);
  const std::string nearest = name_the_nearest(pattern, names);
  return nearest.empty() ? "" : "; " + nearest;
}

/// The cost of all stacks that hold one of these rows.
Sides inclusive_costs(const Rows& rows, std::span<const Run> runs, const Matching& matching) {
  constexpr auto kOutside = Groups::Id{0}, kInside = Groups::Id{1};
  return Sides(runs, [&](std::size_t run) {
    Groups halves{matching.groups[run].of, 2};
    for (Groups::Id& id : halves.of) id = rows[id] ? kInside : kOutside;
    return Measurement(*runs[run].profile, runs[run].metric, &halves, runs[run].scale)
        .of(kInside, &GroupCost::inclusive);
  });
}

/// No time and no samples mean that the recording failed. No cache misses or no leaks are a result.
bool is_empty(const Run& run) {
  const std::vector<Cost> totals = run.profile->totals();
  if (run.metric.of(totals) != 0) return false;
  return !any_cost(totals) || is_time(run.metric.unit) || sampling_of(*run.profile, run.metric).has_value();
}

/// A pattern that keeps nothing of the new side leaves that part unchecked. One that drops nothing anywhere is a slip.
std::string missed_selection(const std::vector<Run>& runs) {
  for (const Miss& miss : runs.back().profile->metadata.provenance.misses) {
    const auto has_missed = [&](const Run& run) {
      const std::vector<Miss>& own = run.profile->metadata.provenance.misses;
      return (miss.would_keep && !run.is_new) || std::find(own.begin(), own.end(), miss) != own.end();
    };
    if (std::all_of(runs.begin(), runs.end(), has_missed))
      return fmt::format("the selection '{}' matches nothing on the new side", miss.pattern);
  }
  return {};
}

/// Why these runs cannot be compared at all, or nothing.
std::string obstacle(const std::vector<Run>& runs, bool is_pair_forced) {
  if (std::string reason = missed_selection(runs); !reason.empty()) return reason;
  const std::optional<Rate> rate = rate_of(*runs.front().profile, runs.front().metric);
  for (const Run& run : runs) {
    if (is_empty(run)) return fmt::format("a {} run has no {}", run.is_new ? "new" : "base", run.metric.name);
    const std::optional<Rate> own = rate_of(*run.profile, run.metric);
    if (is_same_rate(rate, own) || (is_pair_forced && (!rate || !own))) continue;
    if (!rate || !own) return "only some runs say what their samples stand for; --new-metric vouches for them";
    return fmt::format("the runs took their samples at different rates; compare {} instead", rate->cost.name);
  }
  return {};
}

/// Bare numbers may be periods on one side and counts on the other, which only their size gives away.
bool may_be_periods_and_counts(const Run& run, const Change& total) {
  constexpr double kShortestPeriod = 1000;
  const bool is_bare = counts_samples(run.metric) && !cost_behind(*run.profile, run.metric);
  return is_bare && total.next * kShortestPeriod <= total.base;
}

/// Whether normalizing in one metric fixes the total of the other too.
bool is_same_cost(const Run& a, const Run& b) {
  const auto cost_name = [](const Run& run) { return cost_behind(*run.profile, run.metric).value_or(run.metric).name; };
  return cost_name(a) == cost_name(b);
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

void Gate::refuse(std::string_view reason) const {
  throw Error(fmt::format("the limit '{}' cannot be checked: {}", text_, reason));
}

Change Gate::change_in_functions(const Comparison& comparison, const std::vector<Run>& runs, std::string& doubt) const {
  const bool is_matched = comparison.options().by == GroupBy::function && comparison.runs().size() == runs.size();
  const Matching functions =
      is_matched ? comparison.matching() : match_runs(runs, GroupBy::function, comparison.options().exact_names);
  const Limited limited(Regex(pattern_), runs, functions);
  if (std::find(limited.remaining.begin(), limited.remaining.end(), true) == limited.remaining.end()) {
    refuse(limited.vanished.empty() ? "it matches no function on either side" + nearest_names(pattern_, functions)
                                    : fmt::format("the new side lacks {}", excerpt(limited.vanished)));
  }
  const Sides costs = inclusive_costs(limited.all, runs, functions);
  const Change change = compare_for_growth(costs.base, costs.next);
  if (limited.vanished.empty()) return change;

  // Work that went on below the remaining functions is still counted, under whatever name. The rest may have escaped,
  // unless it is so little that sampling could have missed it.
  const Observation before = median_of(costs.base);
  const double escaped = before.cost - median_of(inclusive_costs(limited.remaining, runs, functions).base).cost;
  const double per_sample = before.cost == 0 ? 0 : before.variance / before.cost;
  if (escaped > Observation{.variance = (escaped + per_sample) * per_sample}.margin())
    doubt = fmt::format("the new side lacks {}", excerpt(limited.vanished));
  return change;
}

Gate::Verdict Gate::check(const Comparison& comparison) const {
  const DiffOptions& options = comparison.options();
  const Run& chosen = comparison.all_runs().front();
  const bool is_chosen = metric_.empty() || metric_ == chosen.metric.name;
  const std::vector<Run> runs = is_chosen ? comparison.all_runs() : in_metric(comparison.all_runs(), metric_);
  const bool is_named = !metric_.empty() || !options.metric.empty() || !options.new_metric.empty();
  if (!is_named && !pair_default(*runs.front().profile, *runs.back().profile))
    refuse(fmt::format("the new side lacks {}; name the metric", runs.front().profile->metrics.find("").name));
  if (const std::string reason = obstacle(runs, is_chosen && !options.new_metric.empty()); !reason.empty())
    refuse(reason);

  std::string doubt;
  const Sides totals = totals_of(runs);
  const Change total = compare_for_growth(totals.base, totals.next);
  const Change change = pattern_.empty() ? total : change_in_functions(comparison, runs, doubt);
  const double allowed = amount_.of(std::abs(change.base));
  Verdict verdict{text_,           runs.front().metric.name, change,
                  runs.size() > 2, change.delta() > allowed, runs.front().metric.unit};
  verdict.is_estimated = std::ranges::any_of(runs, [&](const Run& run) {
    const Provenance& provenance = run.profile->metadata.provenance;
    return provenance.has_estimated_total || (!pattern_.empty() && provenance.has_estimated_paths);
  });
  if (options.normalize && is_same_cost(chosen, runs.front()) && change.base + allowed >= total.base)
    refuse("normalizing makes the totals equal, which leaves no room to exceed it");
  if (verdict.trips()) return verdict;

  if (!doubt.empty()) refuse(doubt);
  if (may_be_periods_and_counts(runs.front(), total)) refuse("the base seems to hold periods, and the new side counts");
  const auto is_incomplete = [](const Run& run) {
    return run.is_new && run.profile->metadata.provenance.is_incomplete;
  };
  if (std::any_of(runs.begin(), runs.end(), is_incomplete)) refuse("part of a new recording is missing");
  // Noise that could hide so much growth makes a limit meaningless.
  constexpr double kTooMuchForNoise = 0.25;
  if (verdict.is_above && change.delta() >= kTooMuchForNoise * std::abs(change.base)) {
    refuse(fmt::format("{} went from {} to {}, but the noise is as large; record longer or more runs", verdict.metric,
                       readable_amount(change.base, verdict.unit), readable_amount(change.next, verdict.unit)));
  }
  return verdict;
}

}  // namespace profkit
