#include "libanalysis/reports/call_tree.h"

#include <cmath>
#include <queue>

#include "libanalysis/engines/expand.h"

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
    if (!options.inverted) order_items_depth_first();
  }

  CallTree run() && {
    branches_.push_back({.sum = total_, .end = items_.size()});
    using Entry = std::pair<double, std::size_t>;
    std::priority_queue<Entry> pending;
    std::size_t kept = 0;
    for (pending.emplace(HUGE_VAL, ~0UL); !pending.empty() && (options_.most_nodes == 0 || kept <= options_.most_nodes);
         ++kept) {
      const std::size_t index = ~pending.top().second;  // so that of equal ones the first is taken
      pending.pop();
      branches_[index].is_kept = true;
      branches_[index].first_child = branches_.size();
      split(index);
      branches_[index].end_child = branches_.size();
      for (std::size_t child = branches_[index].first_child; child < branches_.size(); ++child)
        pending.emplace(branches_[child].sum.weight, ~child);
    }
    return flatten();
  }

 private:
  /// A sample, at the frame that the tree has reached.
  struct Item {
    StackId stack;
    std::uint32_t sum;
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

  /// Each sample's frames, outermost first, would take too much room. In depth-first order, a stack's ancestor at some
  /// depth is the latest stack of that depth before it.
  void order_items_depth_first() {
    place_.resize(table_.size());
    std::uint32_t count = 0;
    std::uint32_t depth = 0;
    walk_stacks(
        table_,
        [&](StackId stack) {
          if (levels_.size() == depth) levels_.emplace_back();
          place_[stack] = {++count, ++depth};
          levels_[depth - 1].push_back({count, symbols_.frames[table_[stack].frame].function});
        },
        [&](StackId) { --depth; });
    std::sort(items_.begin(), items_.end(),
              [&](const Item& a, const Item& b) { return place_[a.stack].order < place_[b.stack].order; });
  }

  void advance(std::span<Item> items, std::uint32_t depth) const {
    const Step* step = nullptr;
    for (Item& item : items) {
      if (options_.inverted) {
        if (depth > 0) item.stack = table_[item.stack].parent;
        item.function = item.stack == StackId::none ? kEnded : symbols_.frames[table_[item.stack].frame].function;
      } else if (const auto [order, length] = place_[item.stack]; length == depth) {
        item.function = kEnded;
      } else {
        const Column<Step>& level = levels_[depth];
        if (step == nullptr || step->order > order || (step + 1 != level.end() && step[1].order <= order)) {
          step = std::partition_point(level.begin(), level.end(),
                                      [wanted = order](const Step& s) { return s.order <= wanted; }) -
                 1;
        }
        item.function = step->function;
      }
    }
  }

  void split(std::size_t index) {
    const Branch parent = branches_[index];
    const std::span<Item> items(items_.begin() + parent.begin, items_.begin() + parent.end);
    advance(items, parent.depth);
    const auto by_function = [](const Item& a, const Item& b) { return a.function < b.function; };
    if (!std::is_sorted(items.begin(), items.end(), by_function))
      std::stable_sort(items.begin(), items.end(), by_function);
    for (std::size_t at = parent.begin; at < parent.end;) {
      Branch child{.function = items_[at].function, .depth = parent.depth + 1, .begin = at};
      for (; at < parent.end && items_[at].function == child.function; ++at) child.sum.add(sums_[items_[at].sum]);
      child.end = at;
      if (child.function == kEnded) {
        branches_[index].self = child.sum;
      } else if (child.sum.weight >= options_.least_share * total_.weight &&
                 (options_.most_depth == 0 || child.depth <= options_.most_depth)) {
        branches_.push_back(child);
      }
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

  struct Place {
    std::uint32_t order, depth;
  };
  struct Step {
    std::uint32_t order;
    FunctionId function;
  };

  const Symbols& symbols_;
  const StackTable& table_;
  const TreeOptions& options_;
  Sum total_;
  Column<Sum> sums_;
  Column<Item> items_;
  Column<Place, StackId> place_;
  std::vector<Column<Step>> levels_;
  std::vector<Branch> branches_;
};

CallTree tree_of_stacks(const Profile& profile, const TreeOptions& options) {
  CallTree tree = TreeBuilder(profile, options).run();
  tree.is_estimated = profile.metadata.has_comment(kEstimatedPathsComment);
  return tree;
}

}  // namespace

CallTree call_tree(const Profile& profile, const TreeOptions& options) {
  return profile.graph() != nullptr ? tree_of_stacks(expanded(profile, options.metric), options)
                                    : tree_of_stacks(profile, options);
}

}  // namespace profkit
