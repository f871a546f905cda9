#include "libanalysis/reports/call_tree.h"

#include <cmath>
#include <queue>

#include "libanalysis/attribution/expand.h"

namespace profkit {
namespace {

struct Sum {
  CostPair costs;
  double weight = 0;

  void add(const Sum& other) {
    add_cost(costs.now, other.costs.now);
    add_cost(costs.base, other.costs.base);
    weight += other.weight;
  }
  Sum operator-(const Sum& part) const {
    return {{costs.now - part.costs.now, costs.base - part.costs.base}, weight - part.weight};
  }
};

/// Grows the largest node first, and only as far as the tree is wanted.
class TreeBuilder {
 public:
  TreeBuilder(const Profile& profile, const TreeOptions& options)
      : symbols_(profile.symbols), table_(profile.stacks()->table), options_(options) {
    const Metric& metric = profile.metrics.find(options.metric);
    const Metric base = options.base_metric.empty() ? Metric{} : profile.metrics.find(options.base_metric);
    const CostTable<Sample>& samples = profile.stacks()->samples;
    for (const std::size_t row : samples.ids()) {
      const CostPair costs{metric.of(samples.costs(row)), base.of(samples.costs(row))};
      const Sum sum{costs, std::abs(static_cast<double>(costs.now)) + std::abs(static_cast<double>(costs.base))};
      if (sum.weight > 0) sums_.push_back(sum);
      if (sum.weight > 0) items_.push_back({samples[row].stack, static_cast<std::uint32_t>(items_.size())});
      total_.add(sum);
    }
    if (!options.inverted) sum_subtrees();
  }

  CallTree run() && {
    branches_.push_back({.sum = total_, .end = items_.size()});
    const std::size_t top = follow_zoom();
    const double least_weight = options_.least_share * branches_[top].sum.weight;
    using Candidate = std::pair<double, std::size_t>;
    std::priority_queue<Candidate> pending;
    std::size_t kept = 0;
    for (pending.emplace(HUGE_VAL, ~top); !pending.empty() && (options_.most_nodes == 0 || kept <= options_.most_nodes);
         ++kept) {
      const std::size_t index = ~pending.top().second;  // so that of equal ones the first is taken
      pending.pop();
      keep(index, least_weight);
      for (std::size_t child = branches_[index].first_child; child < branches_[index].end_child; ++child) {
        if (branches_[child].sum.weight >= least_weight) pending.emplace(branches_[child].sum.weight, ~child);
      }
    }
    return flatten();
  }

 private:
  /// From the roots, a stack with all samples below it. From the leaves, one sample, at the frame that the tree has
  /// reached.
  struct Item {
    StackId stack;
    std::uint32_t sum = 0;
    FunctionId function{};
  };
  struct Branch {
    FunctionId function{};
    std::uint32_t depth = 0;  // 0 for the whole
    Sum sum{}, self{};
    std::size_t begin = 0, end = 0;  // its items
    std::size_t first_child = 0, end_child = 0;
    bool is_kept = false;
  };
  static constexpr auto kEnded = static_cast<FunctionId>(~0U);

  /// Also finds its children, without those that are lighter than wanted.
  void keep(std::size_t index, double least_weight) {
    if (std::exchange(branches_[index].is_kept, true)) return;
    branches_[index].first_child = branches_.size();
    split(index, least_weight);
    branches_[index].end_child = branches_.size();
  }

  /// Returns the branch at its end.
  std::size_t follow_zoom() {
    std::size_t index = 0;
    for (const FunctionId function : options_.zoom) {
      keep(index, 0);
      for (std::size_t child = branches_[index].first_child; child < branches_[index].end_child; ++child) {
        if (branches_[child].function != function) continue;
        index = child;
        break;
      }
    }
    return index;
  }

  /// In depth-first order the samples below a stack are neighbours, so their sum is the difference of two running ones.
  void sum_subtrees() {
    spans_.resize(table_.size());
    Column<Sum> own(1);
    for (const Item& item : items_) {
      std::uint32_t& slot = spans_[item.stack].first;
      if (slot == 0) slot = static_cast<std::uint32_t>(own.push_back({}));
      own[slot].add(sums_[item.sum]);
    }
    sums_ = Column<Sum>(1);
    const auto latest = [&] { return static_cast<std::uint32_t>(sums_.size() - 1); };
    const auto enter = [&](StackId stack) {
      const std::uint32_t slot = std::exchange(spans_[stack].first, latest());
      if (slot != 0) sums_[sums_.push_back(sums_.back())].add(own[slot]);
    };
    links_ = link_stacks(table_, SiblingOrder::by_row);
    walk_stacks(table_, links_, enter, [&](StackId stack) { spans_[stack].last = latest(); });
    items_ = Column<Item>(1, {StackId::none});
  }

  Sum sum_of(const Item& item) const {
    return options_.inverted ? sums_[item.sum] : sums_[spans_[item.stack].last] - sums_[spans_[item.stack].first];
  }
  FunctionId function_at(StackId stack) const {
    return stack == StackId::none ? kEnded : symbols_.frames[table_[stack].frame].function;
  }

  /// Returns where the items of the next level are.
  std::pair<std::size_t, std::size_t> advance(const Branch& branch) {
    const std::size_t first = items_.size();
    for (std::size_t at = branch.begin; at < branch.end; ++at) {
      if (options_.inverted) {
        if (branch.depth > 0) items_[at].stack = table_[items_[at].stack].parent;
        items_[at].function = function_at(items_[at].stack);
        continue;
      }
      for (StackId child = links_[items_[at].stack].first_child; child != StackId::none;
           child = links_[child].next_sibling) {
        if (spans_[child].first != spans_[child].last) items_.push_back({child, 0, function_at(child)});
      }
    }
    return options_.inverted ? std::pair(branch.begin, branch.end) : std::pair(first, items_.size());
  }

  void split(std::size_t index, double least_weight) {
    const Branch parent = branches_[index];
    const auto [begin, end] = advance(parent);
    const std::span<Item> items(items_.begin() + begin, items_.begin() + end);
    const auto by_function = [](const Item& a, const Item& b) { return a.function < b.function; };
    if (!std::is_sorted(items.begin(), items.end(), by_function))
      std::stable_sort(items.begin(), items.end(), by_function);
    branches_[index].self = parent.sum;
    for (std::size_t at = begin; at < end && items_[at].function != kEnded;) {
      Branch child{.function = items_[at].function, .depth = parent.depth + 1, .begin = at};
      for (; at < end && items_[at].function == child.function; ++at) child.sum.add(sum_of(items_[at]));
      child.end = at;
      branches_[index].self = branches_[index].self - child.sum;
      if (child.sum.weight >= least_weight && (options_.most_depth == 0 || child.depth <= options_.most_depth))
        branches_.push_back(child);
    }
  }

  CallTree flatten() const {
    CallTree tree{.total = total_.costs, .weight = total_.weight};
    const auto rank = [&](std::size_t index) {
      const Branch& branch = branches_[index];
      return std::tuple(options_.sorts_by_name ? 0 : -branch.sum.weight, symbols_.name(branch.function),
                        symbols_.object(branch.function), index);
    };
    for (std::vector<std::size_t> pending{0}; !pending.empty();) {
      const Branch& branch = branches_[pending.back()];
      pending.pop_back();
      if (branch.depth > 0)
        tree.nodes.push_back(
            {branch.function, branch.depth - 1, branch.sum.costs, branch.self.costs, branch.sum.weight});
      const auto first = static_cast<std::ptrdiff_t>(pending.size());
      for (std::size_t child = branch.first_child; child < branch.end_child; ++child) {
        if (branches_[child].is_kept) pending.push_back(child);
      }
      std::sort(pending.begin() + first, pending.end(),
                [&](std::size_t a, std::size_t b) { return rank(a) > rank(b); });
    }
    return tree;
  }

  struct Span {
    std::uint32_t first = 0, last = 0;  // in sums_
  };

  const Symbols& symbols_;
  const StackTable& table_;
  const TreeOptions& options_;
  Sum total_;
  Column<Sum> sums_;
  Column<Item> items_;
  Column<Span, StackId> spans_;
  Column<StackLinks, StackId> links_;
  std::vector<Branch> branches_;
};

CallTree tree_of_stacks(const Profile& profile, const TreeOptions& options) {
  CallTree tree = TreeBuilder(profile, options).run();
  const bool is_guessed = profile.metrics.find(options.metric).has_estimated_stacks();
  tree.is_estimated = profile.metadata.provenance.has_estimated_paths || is_guessed;
  tree.is_self_estimated = profile.metadata.provenance.has_estimated_self || is_guessed;
  return tree;
}

}  // namespace

CallTree call_tree(const Profile& profile, const TreeOptions& options) {
  return profile.graph() != nullptr ? tree_of_stacks(expanded(profile, options.metric), options)
                                    : tree_of_stacks(profile, options);
}

}  // namespace profkit
