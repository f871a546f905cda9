#include "libanalysis/diff/diff_profile.h"

#include "libanalysis/attribution/expand.h"
#include "libanalysis/flow/scale.h"
#include "libanalysis/model/memory_metrics.h"
#include "libanalysis/model/sum.h"
#include "libanalysis/passes/pass.h"

namespace profkit {
namespace {

template <typename Row>
void recompute(CostTable<Row>& rows, const std::vector<Metric>& columns) {
  CostTable<Row> result(columns.size());
  for (const std::size_t row : rows.ids()) {
    const std::span<Cost> costs = result.add(rows[row]);
    for (std::size_t column = 0; column < costs.size(); ++column) costs[column] = columns[column].of(rows.costs(row));
  }
  rows = std::move(result);
}

/// A run under the matched names, as its part of its side's mean. `columns` say how to compute each of `metrics`.
Profile part_of(const Comparison& comparison, std::size_t index, const Metrics& metrics,
                const std::vector<Metric>& columns, double sign, bool needs_stacks) {
  const std::vector<Run>& runs = comparison.runs();
  const Profile& own = *runs[index].profile;
  Profile part = needs_stacks && own.graph() != nullptr ? expanded(own, runs[index].metric.name) : own;
  if (Graph* graph = part.graph()) {
    recompute(graph->self, columns);
    recompute(graph->arcs, columns);
  } else {
    recompute(part.stacks()->samples, columns);
  }
  part.metrics = metrics;
  scale_costs(part, sign * weight_of(runs[index], runs));

  const auto to_matched_names = [&](const PassInput& input) {
    Relabel plan;
    for (const FunctionId id : input.present.ids()) {
      const Matching::Row& row = comparison.matching().rows[row_of(comparison.matching().groups[index].of[id])];
      plan.replacement.push_back(
          input.present[id]
              ? input.symbols.intern_function(row.object, row.file, row.name, {.kind = input.symbols.details(id).kind})
              : id);
    }
    return plan;
  };
  run_passes(part, {{"", to_matched_names}});
  part.metadata.passes = own.metadata.passes;
  part.metadata.recorded_as.clear();
  part.metadata.period = {};
  if (Graph* graph = part.graph()) graph->counts_known = false;  // the two sides' would be added up
  return part;
}

void label_as_base(Profile& profile) {
  Column<LabelSetId, LabelSetId> labelled;
  for (const LabelSetId id : profile.symbols.label_sets.ids()) {
    std::vector<Label> labels(profile.symbols.label_sets[id].begin(), profile.symbols.label_sets[id].end());
    labels.push_back(profile.symbols.text_label(kBaseLabel, "true"));
    labelled.push_back(profile.symbols.label_sets.intern(labels));
  }
  for (Sample& sample : profile.stacks()->samples) sample.labels = labelled[sample.labels];
}

}  // namespace

Profile signed_profile(const Comparison& comparison) {
  const std::vector<std::vector<Run>> all = comparison.all_metrics();
  Metrics metrics;
  for (const std::vector<Run>& runs : all) metrics.intern(runs.front().metric.name, runs.front().metric.unit);
  ProfileSum sum;
  for (std::size_t index = 0; index < comparison.runs().size(); ++index) {
    std::vector<Metric> columns(all.size());
    std::transform(all.begin(), all.end(), columns.begin(),
                   [&](const std::vector<Run>& runs) { return runs[index].metric; });
    const bool is_new = comparison.runs()[index].is_new;
    Profile part = part_of(comparison, index, metrics, columns, is_new ? 1 : -1, true);
    if (!is_new) label_as_base(part);
    sum.add(part);
  }
  Profile difference = std::move(sum).finish();
  if (metrics.has(kPeakSpace.name)) difference.metrics.rename(kSumOfPeaks, kPeakSpace.name);
  return difference;
}

SideBySide side_by_side(const Comparison& comparison, bool needs_stacks) {
  Metrics metrics;
  const Metric& metric = comparison.runs().front().metric;
  for (const char* name : {"base", "new"}) {
    metrics.intern(name, metric.unit);
    metrics.stored.back().description = metric.name;
  }
  metrics.default_name = "new";
  ProfileSum sum;
  for (std::size_t index = 0; index < comparison.runs().size(); ++index) {
    std::vector<Metric> columns(2);
    columns[comparison.runs()[index].is_new ? 1 : 0] = comparison.runs()[index].metric;
    sum.add(part_of(comparison, index, metrics, columns, 1, needs_stacks));
  }
  return {std::move(sum).finish(), metrics.stored.front(), metrics.stored.back(), metric.name};
}

}  // namespace profkit
