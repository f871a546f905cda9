#include "libanalysis/reports/top.h"

#include <array>
#include <cmath>
#include <tuple>

#include "libanalysis/attribution/bounds.h"
#include "libanalysis/measure/noise.h"

namespace profkit {
namespace {

TopRow name_row(const Symbols& symbols, GroupBy by, Groups::Id group) {
  if (by == GroupBy::object) {
    const std::string_view path = symbols.objects[static_cast<ObjectId>(group)];
    return {.name = or_unknown(path), .object = path};
  }
  if (by == GroupBy::file) {
    const std::string_view path = symbols.files[static_cast<FileId>(group)];
    return {.name = or_unknown(path), .file = path};
  }
  const auto function = static_cast<FunctionId>(group);
  return {symbols.name(function), symbols.object(function), symbols.file(function)};
}

using Bounds = Column<Range, Groups::Id>;

/// A group without an entry in `bounds` is exact.
TopReport make_report(const Profile& profile, const TopOptions& options, const Bounds* bounds) {
  TopReport report{
      .metric = profile.metrics.find(options.metric), .has_bounds = bounds != nullptr, .has_margins = options.error};
  report.total = profile.total(report.metric);
  report.whole = profile.whole(report.metric);
  report.is_total_estimated = profile.metadata.provenance.has_estimated_total;
  report.are_calls_estimated = profile.metadata.provenance.has_estimated_calls;
  for (const Metric& metric : profile.metrics.all()) {
    if (metric.name != report.metric.name) report.other_metrics.push_back(metric.name);
  }
  const bool has_calls = profile.has_call_counts();
  if (options.sort == SortBy::calls && !has_calls) throw Error("this profile has no call counts to sort by");
  const Groups groups = make_groups(profile.symbols, options.by);
  const Measurement measured = options.error ? Measurement(profile, report.metric, &groups) : Measurement();
  if (options.error && !measured.is_sampled())
    throw Error("--error needs a profile that counts its samples; this one is exact, or does not say");
  const GroupCosts costs = options.error ? measured.costs() : group_costs(profile, report.metric, groups);
  const auto calls = [&](Groups::Id id) {
    return costs[id].calls - (options.by == GroupBy::function ? 0 : costs[id].inner_calls);
  };
  const auto rank = [&](Groups::Id id) -> std::array<Cost, 2> {
    const Cost self = std::abs(costs[id].self);
    const Cost inclusive = std::abs(costs[id].inclusive);
    if (options.sort == SortBy::name) return {};
    if (options.sort == SortBy::self) return {self, inclusive};
    return {options.sort == SortBy::calls ? calls(id) : inclusive, self};
  };
  const auto before = [&](Groups::Id a, Groups::Id b) {
    if (rank(a) != rank(b)) return rank(a) > rank(b);
    const TopRow x = name_row(profile.symbols, options.by, a);
    const TopRow y = name_row(profile.symbols, options.by, b);
    return std::tie(x.name, x.object, x.file) < std::tie(y.name, y.object, y.file);
  };

  std::vector<Groups::Id> order;
  for (const Groups::Id id : costs.ids()) {
    if (costs[id].is_present) order.push_back(id);
  }
  report.row_count = order.size();
  if (options.limit > 0 && options.limit < order.size()) {
    std::nth_element(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(options.limit), order.end(), before);
    order.resize(options.limit);
  }
  std::sort(order.begin(), order.end(), before);
  for (const Groups::Id id : order) {
    TopRow& row = report.rows.emplace_back(name_row(profile.symbols, options.by, id));
    row.self = costs[id].self;
    row.inclusive = costs[id].inclusive;
    if (has_calls) row.calls = calls(id);
    row.is_self_estimated = costs[id].is_self_estimated;
    row.is_inclusive_estimated = costs[id].is_inclusive_estimated;
    if (options.error) {
      row.self_margin = std::llround(measured.of(id, &GroupCost::self).margin());
      row.inclusive_margin = std::llround(measured.of(id, &GroupCost::inclusive).margin());
    }
    if (bounds == nullptr) continue;
    Range range = row_of(id) < bounds->size() ? (*bounds)[id] : Range{row.self, row.self};
    if (!row.is_inclusive_estimated && !range.is_exact())
      range.high = std::max(std::min(range.high, row.inclusive), range.low);
    range.widen_to(row.self);
    row.self_bounds = range;
    row.is_self_estimated = !range.is_exact();
  }
  return report;
}

}  // namespace

TopReport top(const Profile& profile, const TopOptions& options) { return make_report(profile, options, nullptr); }

void require_boundable(const Profile& profile, const std::vector<Pass>& passes) {
  const Graph* graph = profile.graph();
  const bool has_marks = graph != nullptr && (has_estimates(*graph) || (!passes.empty() && has_divided_rows(*graph)));
  if (has_marks || profile.metadata.provenance.has_estimated_paths)
    throw Error("this profile holds estimates already; bounds need the original recording, with the passes given here");
  for (const Pass& pass : passes) {
    if (pass.is_guess) throw Error(pass.description + " is a guess, after which no bounds hold");
  }
}

TopReport bounded_top(const Profile& profile, const PendingGraph* pending, const TopOptions& options) {
  Bounds bounds;
  if (pending != nullptr) {
    Groups groups = make_groups(profile.symbols, options.by);
    // If the passes did not need the placeholder, no row has its group.
    auto outside = static_cast<Groups::Id>(options.by == GroupBy::function ? groups.count++ : 0);
    for (const FunctionId id : groups.of.ids()) {
      if (profile.symbols.name(id) == kNoVisibleCallerName && profile.symbols.object(id).empty())
        outside = groups.of[id];
    }
    bounds = self_bounds(*pending, profile.metrics.find(options.metric), groups, outside);
  }
  return make_report(profile, options, &bounds);
}

TopReport top_with_bounds(Profile& profile, const std::vector<Pass>& passes, const TopOptions& options, Log& log) {
  require_boundable(profile, passes);
  const PassResult result = run_passes(profile, passes, {options.metric, &log, !passes.empty()});
  return bounded_top(profile, result.pending ? &*result.pending : nullptr, options);
}

}  // namespace profkit
