#include "libanalysis/diff/diff.h"

#include <fmt/format.h>

#include <cmath>

#include "libanalysis/diff/causes.h"
#include "libanalysis/diff/rows.h"

namespace profkit {
namespace {

/// Small, so that sorting stays in the cache.
struct Rank {
  double self_change, inclusive_change, self;
  const Matching::Row* names;

  bool operator<(const Rank& other) const {
    const auto figures = std::tie(self_change, inclusive_change, self);
    const auto others = std::tie(other.self_change, other.inclusive_change, other.self);
    if (figures != others) return figures < others;
    return std::tie(names->name, names->object, names->file) <
           std::tie(other.names->name, other.names->object, other.names->file);
  }
};

Change total_change(std::span<const Run> runs) {
  const Sides totals = totals_of(runs);
  return compare(totals.base, totals.next);
}

}  // namespace

DiffRow::Reason reason_for(const Change& cost, const Change& calls) {
  if (std::min({calls.base, calls.next, cost.base, cost.next}) <= 0 || cost.delta() == 0)
    return DiffRow::Reason::unknown;
  const double by_calls = std::abs(std::log(calls.next / calls.base));
  const double by_price = std::abs(std::log(cost.next / calls.next / (cost.base / calls.base)));
  if (by_calls > 4 * by_price) return DiffRow::Reason::calls;
  return by_price > 4 * by_calls ? DiffRow::Reason::cost_per_call : DiffRow::Reason::both;
}

Comparison::Comparison(std::span<const Profile> base, std::span<const Profile> next, const DiffOptions& options)
    : options_(options), all_runs_(runs_of(base, next, options.metric, options.new_metric)) {
  if (options.normalize) {
    const double wanted = total_change(all_runs_).base;
    for (Run& run : all_runs_) {
      const auto total = static_cast<double>(run.profile->total(run.metric));
      if (total <= 0) throw Error("a run whose total is not above zero cannot be normalized");
      run.scale = wanted / total;
    }
  }
  runs_ = without_outliers(all_runs_);
  matching_ = match_runs(runs_, options.by, options.exact_names);
  if (options.by == GroupBy::function && !options.exact_names) parts_ = join_parts(matching_);
}

DiffReport Comparison::report() const {
  DiffReport report{.outliers = all_runs_.size() - runs_.size(), .new_scale = 0};
  for (const Run& run : runs_) {
    ++(run.is_new ? report.new_runs : report.base_runs);
    if (run.is_new) report.new_scale += run.scale;
    report.provenance.add(run.profile->metadata.provenance);
  }
  report.new_scale /= static_cast<double>(report.new_runs);
  for (const std::vector<Run>& runs : all_metrics()) {
    report.totals.push_back(
        {runs.front().metric.name, runs.back().metric.name, runs.front().metric.unit, total_change(runs)});
  }
  Change& total = report.totals.front().change;
  if (options_.normalize) total = {total.base, total.base, total.margin, 1};
  report.noise = runs_.size() > 2 ? NoiseSource::runs : (total.margin ? NoiseSource::sampling : NoiseSource::none);

  std::vector<std::optional<DiffRow>> changes = changed_rows(runs_, matching_, parts_);
  std::vector<Rank> order;
  std::vector<Change*> self, inclusive;
  for (std::size_t id = 0; id < changes.size(); ++id) {
    std::optional<DiffRow>& row = changes[id];
    if (!row) continue;
    order.push_back(
        {-std::abs(row->self.delta()), -std::abs(row->inclusive.delta()), -row->self.next, &matching_.rows[id]});
    self.push_back(&row->self);
    inclusive.push_back(&row->inclusive);
  }
  correct_for_many(self, std::min(report.base_runs, report.new_runs));
  correct_for_many(inclusive, std::min(report.base_runs, report.new_runs));
  std::sort(order.begin(), order.end());
  report.rows.reserve(order.size());
  Column<std::size_t, Groups::Id> place(changes.size(), kNoRow);
  for (const Rank& rank : order) {
    const auto id = static_cast<std::size_t>(rank.names - matching_.rows.data());
    place[static_cast<Groups::Id>(id)] = report.rows.size();
    report.rows.push_back(std::move(*changes[id]));
  }
  if (options_.by == GroupBy::function) report.causes = find_causes(*this, report, place);
  return report;
}

std::vector<std::vector<Run>> Comparison::all_metrics() const {
  std::vector<std::vector<Run>> all{runs_};
  for (const Metric& metric : runs_.front().profile->metrics.all()) {
    const auto is_there = [&](const Run& run) { return pair_metric(metric, *run.profile).has_value(); };
    if (metric.name != runs_.front().metric.name && std::all_of(runs_.begin(), runs_.end(), is_there))
      all.push_back(in_metric(runs_, metric.name));
  }
  return all;
}

}  // namespace profkit
