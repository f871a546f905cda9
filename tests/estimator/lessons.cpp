#include "tests/estimator/lessons.h"

#include <map>
#include <numeric>

#include "libanalysis/attribution/eliminate.h"
#include "libanalysis/attribution/hidden_region.h"
#include "libanalysis/attribution/pair_features.h"

namespace profkit {
namespace {

/// One end of a flow: a visible function, a hidden node, or else self cost or the outside.
using EndKey = std::int64_t;
constexpr EndKey kNoEnd = 0;
using TrueCosts = std::map<std::pair<EndKey, EndKey>, double>;

/// Takes nodes out of the tree of contexts as the estimator takes them out of the graph.
class TrueElimination {
 public:
  TrueElimination(const ContextTree& run, const NodeSet& hidden)
      : graph_(*run.flat.graph()),
        hidden_(hidden),
        is_dead_end_(HiddenRegion(graph_, hidden, entering_costs(graph_)).is_dead_end),
        contexts_(run.contexts),
        children_(contexts_.size()),
        contexts_of_(graph_.nodes.size()),
        hidden_self_(graph_.nodes.size()),
        inclusive_(graph_.nodes.size()) {
    std::vector<Cost> hidden_self(contexts_.size());
    for (auto at = static_cast<std::uint32_t>(contexts_.size()); at-- > 1;) {
      const ContextTree::Context& context = contexts_[at];
      children_[context.parent].push_back(at);
      contexts_of_[row_of(context.node)].push_back(at);
      if (!hidden[context.node]) continue;
      hidden_self[at] += context.self;
      hidden_self[context.parent] += hidden_self[at];
      hidden_self_[context.node] += static_cast<double>(hidden_self[at]);
      inclusive_[context.node] += static_cast<double>(context.inclusive);
    }
  }

  EndKey key_of(std::optional<NodeId> end) const {
    if (!end || is_dead_end_[*end]) return kNoEnd;
    return hidden_[*end] ? -1 - static_cast<EndKey>(*end) : 1 + static_cast<EndKey>(graph_.nodes[*end].function);
  }

  /// How much of what goes to an end will be hidden self cost.
  double self_share(EndKey end) const {
    if (end >= 0) return end == kNoEnd ? 1 : 0;
    const auto node = static_cast<NodeId>(-1 - end);
    return hidden_self_[node] / std::max(inclusive_[node], 1.0);
  }

  TrueCosts remove(NodeId node) {
    TrueCosts costs;
    for (const std::uint32_t at : contexts_of_[row_of(node)]) {
      const std::uint32_t parent = contexts_[at].parent;
      const bool is_nested = parent != 0 && contexts_[parent].node == node;
      const EndKey from = parent == 0 ? kNoEnd : key_of(contexts_[parent].node);
      if (!is_nested) costs[{from, kNoEnd}] += static_cast<double>(contexts_[at].self);
      contexts_[parent].self += contexts_[at].self;
      for (const std::uint32_t child : std::exchange(children_[at], {})) {
        if (contexts_[child].parent != at) continue;
        if (!is_nested) costs[{from, key_of(contexts_[child].node)}] += static_cast<double>(contexts_[child].inclusive);
        contexts_[child].parent = parent;
        children_[parent].push_back(child);
      }
      contexts_[at].parent = at;  // so that it is nobody's child
    }
    return costs;
  }

 private:
  const Graph& graph_;
  const NodeSet& hidden_;
  NodeSet is_dead_end_;
  std::vector<ContextTree::Context> contexts_;
  std::vector<std::vector<std::uint32_t>> children_;
  std::vector<std::vector<std::uint32_t>> contexts_of_;  // by node, the deepest first
  Column<double, NodeId> hidden_self_, inclusive_;
};

/// The dearest flows that have nearly all the cost. The many others would only slow the fit down.
std::vector<std::size_t> main_flows(const std::vector<Calls>& flows) {
  constexpr double kNearlyAll = 0.99;
  constexpr std::size_t kMost = 100;
  std::vector<std::size_t> order(flows.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return flows[a].cost > flows[b].cost; });
  double wanted = 0;
  for (const Calls& flow : flows) wanted += kNearlyAll * flow.cost;
  std::size_t count = 0;
  while (count < std::min(order.size(), kMost) && wanted > 0) wanted -= flows[order[count++]].cost;
  order.resize(count);
  return order;
}

std::uint32_t group_for(EndKey end, std::vector<EndKey>& ends) {
  const auto place = static_cast<std::uint32_t>(std::find(ends.begin(), ends.end(), end) - ends.begin());
  if (place == ends.size()) ends.push_back(end);
  return place;
}

double sum_of(const std::vector<double>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

double proportional_error(const Lesson& lesson) {
  std::vector<std::vector<double>> errors = lesson.truth;
  const double all = sum_of(lesson.margins.in);
  for (std::size_t out = 0; out < lesson.out_groups.size(); ++out) {
    for (std::size_t in = 0; in < lesson.in_groups.size(); ++in)
      errors[lesson.out_groups[out]][lesson.in_groups[in]] -= lesson.margins.in[in] * lesson.margins.out[out] / all;
  }
  double sum = 0;
  for (std::size_t out = 0; out < errors.size(); ++out) {
    for (const double error : errors[out]) sum += lesson.importance[out] * std::abs(error);
  }
  return sum;
}

std::optional<Lesson> lesson_from(const Junction& junction, const Case& hiding, TrueElimination& truth) {
  TrueCosts costs = truth.remove(junction.node);
  const std::vector<std::size_t> ins = main_flows(junction.in);
  std::vector<std::size_t> outs = main_flows(junction.out);
  outs.push_back(junction.out.size());
  Lesson lesson{Margins(junction)};
  const Margins all = lesson.margins;
  lesson.margins.in.clear();
  lesson.margins.out.clear();
  std::vector<EndKey> in_ends;
  std::vector<EndKey> out_ends;
  for (const std::size_t in : ins) {
    lesson.margins.in.push_back(all.in[in]);
    lesson.in_groups.push_back(group_for(truth.key_of(junction.in[in].end), in_ends));
  }
  for (const std::size_t out : outs) {
    lesson.margins.out.push_back(all.out[out]);
    const EndKey end = out == junction.out.size() ? kNoEnd : truth.key_of(junction.out[out].end);
    lesson.out_groups.push_back(group_for(end, out_ends));
  }
  if (in_ends.size() < 2 || out_ends.size() < 2) return std::nullopt;
  const double scale = sum_of(lesson.margins.out) / sum_of(lesson.margins.in);
  for (double& cost : lesson.margins.in) cost *= scale;

  const double per_self = hiding.has_self_error ? 1 / hiding.baseline.self : 0;
  const double per_arc = hiding.has_arc_error ? 1 / hiding.baseline.arcs : 0;
  for (const EndKey to : out_ends) {
    lesson.importance.push_back(std::lerp(per_arc, per_self, truth.self_share(to)));
    lesson.truth.emplace_back();
    for (const EndKey from : in_ends) lesson.truth.back().push_back(costs[{from, to}]);
  }
  // Earlier guesses on a cycle, and the levels of a recursive function, leave the true columns a little off.
  std::vector<double> column_costs(out_ends.size());
  for (std::size_t out = 0; out < outs.size(); ++out) column_costs[lesson.out_groups[out]] += lesson.margins.out[out];
  for (std::size_t group = 0; group < out_ends.size(); ++group) {
    const double true_cost = sum_of(lesson.truth[group]);
    if (true_cost == 0) lesson.importance[group] = 0;
    for (double& cost : lesson.truth[group]) cost *= column_costs[group] / std::max(true_cost, 1.0);
  }
  const PairFeatures features(junction);
  for (const std::size_t out : outs) {
    for (const std::size_t in : ins) {
      for (const Slot slot : features.list(in, out)) lesson.slots.push_back(slot);
      lesson.pair_ends.push_back(static_cast<std::uint32_t>(lesson.slots.size()));
    }
  }
  return lesson;
}

}  // namespace

std::vector<Lesson> collect_lessons(const ContextTree& run, const Case& hiding, const Estimator& estimator) {
  const NodeSet hidden = nodes_of(run, hiding.hidden);
  TrueElimination truth(run, hidden);
  std::vector<Lesson> lessons;
  const auto observe = [&](const Junction& junction) {
    if (std::optional<Lesson> lesson = lesson_from(junction, hiding, truth)) lessons.push_back(*std::move(lesson));
    return estimator(junction);
  };
  Profile profile = run.flat;
  eliminate(profile, hidden, {observe});

  double error = 0;
  for (const Lesson& lesson : lessons) error += proportional_error(lesson);
  constexpr double kLeastPart = 0.001;
  std::erase_if(lessons, [&](const Lesson& lesson) { return proportional_error(lesson) <= kLeastPart * error; });
  // The score is a geometric mean, so an error counts in relation to those that are left.
  constexpr double kLeastRatio = 0.15;
  const EstimateError now = hiding.error(run, estimator);
  error *= std::clamp((now.self + now.arcs) / (hiding.baseline.self + hiding.baseline.arcs), kLeastRatio, 1.0);
  for (Lesson& lesson : lessons) {
    for (double& importance : lesson.importance) importance /= error;
  }
  return lessons;
}

}  // namespace profkit
