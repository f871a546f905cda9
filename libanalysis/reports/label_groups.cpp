#include "libanalysis/reports/label_groups.h"

#include <fmt/format.h>

#include <map>

#include "libanalysis/model/thread_labels.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

std::string label_text(const Symbols& symbols, LabelSetId labels, LabelKeys keys) {
  for (const std::string_view key : keys) {
    if (const std::optional<Label> label = symbols.find_label(labels, key)) return value_of(symbols, *label);
  }
  return {};
}

}  // namespace

LabelGroups::LabelGroups(const Profile& profile, GroupBy by, std::string_view key) : profile_(profile) {
  const Symbols& symbols = profile.symbols;
  std::map<std::tuple<std::optional<std::int64_t>, std::optional<std::int64_t>, std::string>, std::size_t> numbers;
  for (const LabelSetId labels : symbols.label_sets.ids()) {
    const auto id_in = [&](LabelKeys keys) { return parse_integer<std::int64_t>(label_text(symbols, labels, keys)); };
    const std::optional<std::int64_t> process = id_in(kProcessIdKeys), thread = id_in(kThreadIdKeys);
    Group group;
    if (by == GroupBy::thread) {
      group = {.name = label_text(symbols, labels, kThreadNameKeys), .id = thread, .process = process};
    } else if (by == GroupBy::process) {
      group = {.name = label_text(symbols, labels, kProcessNameKeys), .id = process};
    } else {
      group.name = label_text(symbols, labels, {&key, 1});
    }
    is_known_ |= group.id || !group.name.empty();
    const auto [known, is_new] = numbers.try_emplace(
        {group.id, group.id ? group.process : std::nullopt, group.id ? "" : group.name}, groups_.size());
    group_of_.push_back(static_cast<Groups::Id>(known->second));
    // A name changes with an exec, so the last counts. That of a process is its first thread's.
    if (is_new) groups_.push_back(group);
    if (!group.name.empty() && (by == GroupBy::thread || thread == process)) groups_[known->second].name = group.name;
  }
  for (Group& group : groups_) {
    const std::string id = group.id ? std::to_string(*group.id) : "";
    const bool has_both = !id.empty() && !group.name.empty() && group.name != id;
    group.title =
        has_both ? fmt::format("{} ({})", group.name, id) : std::string(or_unknown(id.empty() ? group.name : id));
  }
}

GroupCosts LabelGroups::costs(const Metric& metric) const {
  GroupCosts costs(groups_.size());
  const bool is_total_estimated = profile_.metadata.provenance.has_estimated_total;
  const auto add = [&](LabelSetId labels, std::span<const Cost> row) {
    GroupCost& cost = costs[group_of_[labels]];
    add_cost(cost.self, metric.of(row));
    cost.inclusive = cost.self;
    cost.is_present = true;
    cost.is_self_estimated = cost.is_inclusive_estimated = is_total_estimated;
  };
  if (const Graph* const graph = profile_.graph()) {
    for (const std::size_t row : graph->self.ids())
      add(graph->nodes[graph->self[row].node].labels, graph->self.costs(row));
  } else {
    const CostTable<Sample>& samples = profile_.stacks()->samples;
    for (const std::size_t row : samples.ids()) add(samples[row].labels, samples.costs(row));
  }
  return costs;
}

}  // namespace profkit
