#include "libanalysis/diff/parts.h"

#include <cmath>
#include <map>

namespace profkit {
namespace {

using Index = SideGraph::Index;

/// Cost by what it is spent on: the host itself, or one of its callees.
using Spending = std::map<Index, double>;

/// A call that only one side has, with all below it that only that side has.
struct Subtree {
  bool is_new = false;
  Index root = 0;
  double cost = 0;
  std::vector<Part> parts{};
  Spending spending{};  ///< What takes the call's place.
};

/// Opens up one function's calls on either side, for as long as that makes the sides more alike.
class HostSearch {
 public:
  HostSearch(const Matching& matching, Index host) : matching_(matching), host_(host) {}

  void run() {
    if (!has_lone_call(false) && !has_lone_call(true)) return;
    for (const bool is_new : {false, true}) {
      const SideGraph::Group& host = side(is_new).groups[host_];
      spending(is_new)[host_] = host.self;
      for (const SideGraph::Call& call : host.callees) spending(is_new)[call.other] = call.cost;
    }
    // First the functions that only one side has, since their callees would look like new calls.
    while (parts.size() < kMostParts && (take_best(true) || take_best(false))) {
    }
  }

  Spending& spending(bool is_new) { return spending_[is_new ? 1 : 0]; }

  std::vector<Part> parts;

 private:
  static constexpr std::size_t kMostParts = 64;  // keeps the search short for a function that calls everything

  const SideGraph& side(bool is_new) const { return matching_.graphs[is_new ? 1 : 0]; }
  static double spent_on(const Spending& all, Index target) { return all.contains(target) ? all.at(target) : 0; }
  bool is_on_one_side(bool is_new, Index function) const { return !side(!is_new).groups[function].is_present; }

  bool has_lone_call(bool is_new) const {
    return std::ranges::any_of(side(is_new).groups[host_].callees, [&](const SideGraph::Call& call) {
      return side(is_new).is_telling(call.cost) && side(!is_new).groups[host_].call_to(call.other) == nullptr;
    });
  }

  /// Compilers inline within one object.
  bool may_be_part(bool is_new, Index function) {
    const Matching::Row& row = matching_.rows[function];
    return function != host_ && row.object_class == matching_.rows[host_].object_class && !row.name.starts_with("0x") &&
           !row.name.starts_with('[') && !spending(!is_new).contains(function);
  }

  /// The subtree that explains most goes first, so that new work does not pass for code that merely moved.
  bool take_best(bool needs_one_side) {
    // Inlining a small helper saves most of its cost, and code that moved can have got slower. A function that both
    // sides have needs more evidence.
    const double least_explained = needs_one_side ? 0.1 : 0.25;
    const std::vector<Subtree> open = lone_calls(needs_one_side);
    std::array<Spending, 2> hoped = spending_;
    for (const Subtree& tree : open) {
      // Two that share callees explain each other. Two that merely cost the same do not.
      for (const auto& [target, cost] : tree.spending) hoped[tree.is_new ? 1 : 0][target] += target == host_ ? 0 : cost;
    }
    const Subtree* best = nullptr;
    double best_fit = 0;
    for (const Subtree& tree : open) {
      double explained = 0;
      for (const auto& [target, cost] : tree.spending) {
        const double missing = spent_on(hoped[tree.is_new ? 0 : 1], target) - spent_on(spending(tree.is_new), target);
        // A far larger change of the host would explain anything.
        constexpr double kLeastOfTheChange = 0.1;
        if (target != host_ || cost >= kLeastOfTheChange * missing)
          explained += std::clamp(missing, 0.0, std::max(cost, 0.0));
      }
      const double fit = explained * explained / tree.cost;
      if (explained >= least_explained * tree.cost && side(tree.is_new).is_telling(explained) && fit > best_fit)
        std::tie(best, best_fit) = std::pair(&tree, fit);
    }
    if (best == nullptr) return false;
    parts.insert(parts.end(), best->parts.begin(), best->parts.end());
    spending(best->is_new).erase(best->root);
    for (const auto& [target, cost] : best->spending) spending(best->is_new)[target] += cost;
    return true;
  }

  std::vector<Subtree> lone_calls(bool needs_one_side) {
    std::vector<Subtree> found;
    for (const bool is_new : {false, true}) {
      for (const auto& [callee, cost] : spending(is_new)) {
        if (found.size() == kMostParts || (needs_one_side && !is_on_one_side(is_new, callee))) continue;
        if (side(is_new).is_telling(cost) && may_be_part(is_new, callee))
          found.push_back(subtree(is_new, callee, cost));
      }
    }
    return found;
  }

  Subtree subtree(bool is_new, Index root, double root_cost) {
    Subtree tree{is_new, root, root_cost};
    const auto add = [&](Index function, double cost, bool is_estimated) {
      const SideGraph::Group& own = side(is_new).groups[function];
      const double share = cost / std::max(own.spent(), cost);
      const bool is_guess = own.callers.size() > 1 && !own.callees.empty();
      tree.parts.push_back({is_new, host_, function, share, is_estimated || is_guess});
    };
    add(root, root_cost, false);
    for (std::size_t next = 0; next < tree.parts.size(); ++next) {
      const Part part = tree.parts[next];
      const SideGraph::Group& own = side(is_new).groups[part.function];
      tree.spending[host_] += part.share * own.self;
      for (const SideGraph::Call& call : own.callees) {
        const double cost = part.share * call.cost;
        const bool is_repeat =
            std::ranges::any_of(tree.parts, [&](const Part& other) { return other.function == call.other; });
        const bool has_room = !is_repeat && tree.parts.size() < kMostParts;
        if (cost > 0 && has_room && is_on_one_side(is_new, call.other) && may_be_part(is_new, call.other)) {
          add(call.other, cost, part.is_estimated);
        } else if (call.other != host_) {
          tree.spending[call.other] += cost;
        }
      }
    }
    return tree;
  }

  const Matching& matching_;
  Index host_;
  std::array<Spending, 2> spending_;
};

/// How much of each function has gone to hosts, by side.
using Shares = std::map<std::pair<bool, Index>, double>;

/// Refuses if a function would give more than it has, which cycles can bring about.
bool add_shares(const std::vector<Part>& parts, Shares& given) {
  constexpr double kAll = 1 + 1e-9;
  Shares more;
  for (const Part& part : parts) more[{part.is_new, part.function}] += part.share;
  if (std::ranges::any_of(more, [&](const auto& entry) { return given[entry.first] + entry.second > kAll; }))
    return false;
  for (const auto& [key, share] : more) given[key] += share;
  return true;
}

}  // namespace

std::vector<Part> join_parts(Matching& matching) {
  SideGraphs& sides = matching.graphs;
  std::vector<Part> parts;
  Shares given;
  std::map<std::pair<bool, Index>, Spending> opened;
  for (Index host = 0; host < sides[0].groups.size(); ++host) {
    if (!sides[0].groups[host].is_present || !sides[1].groups[host].is_present) continue;
    HostSearch search(matching, host);
    search.run();
    if (search.parts.empty() || !add_shares(search.parts, given)) continue;
    parts.insert(parts.end(), search.parts.begin(), search.parts.end());
    for (const bool is_new : {false, true}) opened[{is_new, host}] = std::move(search.spending(is_new));
  }
  const auto callees_of = [&](std::pair<bool, Index> key) -> auto& {
    return sides[key.first ? 1 : 0].groups[key.second].callees;
  };
  for (const auto& [key, spending] : opened) {
    callees_of(key).clear();
    for (const auto& [target, cost] : spending) {
      if (target != key.second) callees_of(key).push_back({target, cost});
    }
  }
  for (const auto& [key, share] : given) {
    for (SideGraph::Call& call : callees_of(key)) call.cost *= 1 - share;
  }
  return parts;
}

}  // namespace profkit
