#include "libanalysis/reports/overview.h"

#include <set>

#include "libanalysis/model/estimated_share.h"
#include "libanalysis/model/sampling.h"

namespace profkit {
namespace {

template <typename Id>
std::size_t count_marked(const Column<bool, Id>& marks) {
  return static_cast<std::size_t>(std::count(marks.begin(), marks.end(), true));
}

std::vector<Overview::Thread> threads_of(const Profile& profile, const Metric& metric) {
  std::vector<Overview::Thread> threads;
  const LabelGroups groups(profile, GroupBy::thread);
  if (!groups.is_known()) return threads;
  const GroupCosts costs = groups.costs(metric);
  for (const Groups::Id id : costs.ids()) {
    if (costs[id].is_present) threads.push_back({groups[id], costs[id].self});
  }
  std::stable_sort(threads.begin(), threads.end(), [](const auto& a, const auto& b) { return a.cost > b.cost; });
  return threads;
}

}  // namespace

Overview overview(const Profile& profile) {
  const Symbols& symbols = profile.symbols;
  const Metric& default_metric = profile.metrics.find("");
  const std::vector<Cost> totals = profile.totals();
  Overview result{.estimated = describe_estimated_share(profile, default_metric),
                  .threads = threads_of(profile, default_metric)};
  for (const Metric& metric : profile.metrics.all()) {
    result.totals.push_back({metric, metric.of(totals), metric.name == default_metric.name});
    if (const std::optional<Sampling> sampling = sampling_of(profile, metric))
      result.totals.back().samples = static_cast<double>(sampling->counts.of(totals)) / sampling->per_sample;
  }

  const FunctionSet functions = profile.used_functions();
  Column<bool, ObjectId> objects(symbols.objects.size());
  Column<bool, FileId> files(symbols.files.size());
  for (const FunctionId id : functions.ids()) {
    objects[symbols.functions()[id].object] |= functions[id];
    files[symbols.functions()[id].file] |= functions[id];
  }
  objects[ObjectId::none] = files[FileId::none] = false;
  const Column<StringId, ObjectId> build_ids = symbols.build_ids();
  for (const ObjectId id : objects.ids()) {
    if (objects[id] && build_ids[id] != StringId::none)
      result.build_ids.emplace_back(symbols.objects[id], symbols.strings[build_ids[id]]);
  }
  result.counts = {
      {"functions", count_marked(functions)}, {"objects", count_marked(objects)}, {"files", count_marked(files)}};

  Column<bool, LabelSetId> label_sets(symbols.label_sets.size());
  if (const Graph* graph = profile.graph()) {
    for (const Node& node : graph->nodes) label_sets[node.labels] = true;
    result.counts.push_back({"arcs", graph->arcs.size()});
  } else {
    Column<bool, StackId> stacks(profile.stacks()->table.size());
    for (const Sample& sample : profile.stacks()->samples) label_sets[sample.labels] = stacks[sample.stack] = true;
    result.counts.push_back({"stacks", count_marked(stacks)});
  }
  std::set<std::string_view> keys;
  for (const LabelSetId id : label_sets.ids()) {
    if (!label_sets[id]) continue;
    for (const Label& label : symbols.label_sets[id]) keys.insert(symbols.strings[label.key]);
  }
  result.label_keys.assign(keys.begin(), keys.end());
  return result;
}

}  // namespace profkit
