#include "libanalysis/diff/parts.h"

#include <cmath>
#include <map>

namespace profkit {
namespace {

using Index = SideGraph::Index;

/// Cost by what it is spent on: the host itself, or one of its callees.
using Spending = std::map<Index, double>;

/// A call that only one side has, with all below it that the other side's host does not call either.
struct Subtree {
  std::vector<Part> parts;
  double cost = 0;
  Spending spending{};  ///< What the host gains by taking it in.
};

class HostSearch {
 public:
  HostSearch(const Matching& matching, Index host) : matching_(matching), host_(host) {}

  /// Takes first the subtree that explains most, so that new work does not pass for code that merely moved.
  std::vector<Subtree> run() {
    std::vector<Subtree> open = lone_calls();
    if (open.empty()) return {};
    for (const bool is_new : {false, true}) {
      const SideGraph::Group& host = side(is_new).groups[host_];
      change_[host_] += sign(is_new) * host.self;
      for (const SideGraph::Call& call : host.callees) change_[call.other] += sign(is_new) * call.cost;
    }
    // An inlined call can lose most of its cost, and code that moved can have got slower.
    constexpr double kLeastExplained = 0.25;
    std::vector<Subtree> taken;
    while (!open.empty()) {
      const auto best = std::max_element(open.begin(), open.end(),
                                         [&](const Subtree& a, const Subtree& b) { return fit(a) < fit(b); });
      const bool is_new = best->parts.front().is_new;
      if (explained(*best) >= kLeastExplained * best->cost && side(is_new).is_telling(explained(*best))) {
        for (const auto& [target, cost] : best->spending) change_[target] += sign(is_new) * cost;
        taken.push_back(*best);
      }
      open.erase(best);
    }
    return taken;
  }

 private:
  static constexpr std::size_t kMostParts = 64;  // keeps the search short for a function that calls everything

  static double sign(bool is_new) { return is_new ? 1 : -1; }
  const SideGraph& side(bool is_new) const { return matching_.graphs[is_new ? 1 : 0]; }

  /// Compilers inline within one object.
  bool may_be_part(bool is_new, Index function) const {
    const Matching::Row& row = matching_.rows[function];
    return function != host_ && row.object == matching_.rows[host_].object && !row.name.starts_with("0x") &&
           !row.name.starts_with('[') && side(!is_new).groups[host_].call_to(function) == nullptr;
  }

  std::vector<Subtree> lone_calls() const {
    std::vector<Subtree> found;
    for (const bool is_new : {false, true}) {
      for (const SideGraph::Call& call : side(is_new).groups[host_].callees) {
        if (found.size() < kMostParts && side(is_new).is_telling(call.cost) && may_be_part(is_new, call.other))
          found.push_back(subtree(is_new, call));
      }
    }
    return found;
  }

  Subtree subtree(bool is_new, const SideGraph::Call& first) const {
    Subtree tree{.parts = {}, .cost = first.cost};
    const auto add = [&](Index function, double cost, bool is_estimated) {
      const SideGraph::Group& own = side(is_new).groups[function];
      const bool is_only_caller = own.callers.size() == 1;
      const double share = cost / std::max(own.spent(), cost);
      tree.parts.push_back({is_new, host_, function, share, is_estimated || (!is_only_caller && !own.callees.empty())});
    };
    add(first.other, first.cost, false);
    for (std::size_t next = 0; next < tree.parts.size(); ++next) {
      const Part part = tree.parts[next];
      const SideGraph::Group& own = side(is_new).groups[part.function];
      tree.spending[host_] += part.share * own.self;
      for (const SideGraph::Call& call : own.callees) {
        const double cost = part.share * call.cost;
        const auto is_callee = [&](const Part& other) { return other.function == call.other; };
        const bool is_repeat = std::any_of(tree.parts.begin(), tree.parts.end(), is_callee);
        // What both sides have may be called by another part, and is compared by itself.
        const bool is_lone = !side(!is_new).groups[call.other].is_present;
        if (cost > 0 && is_lone && !is_repeat && tree.parts.size() < kMostParts && may_be_part(is_new, call.other)) {
          add(call.other, cost, part.is_estimated);
        } else if (call.other != host_) {
          tree.spending[call.other] += cost;
        }
      }
    }
    return tree;
  }

  /// What the host spends more on the other side, in the places where the subtree would put its cost.
  double missing(const Subtree& tree, Index target) const {
    const auto found = change_.find(target);
    return found == change_.end() ? 0 : std::max(0.0, -sign(tree.parts.front().is_new) * found->second);
  }

  double explained(const Subtree& tree) const {
    double sum = 0;
    for (const auto& [target, cost] : tree.spending) sum += std::min(cost, missing(tree, target));
    return sum;
  }

  /// Large only if it explains much, and much of it is explained.
  double fit(const Subtree& tree) const { return explained(tree) * explained(tree) / tree.cost; }

  const Matching& matching_;
  Index host_;
  Spending change_;
};

void add_call(SideGraph::Group& caller, Index callee, double cost) {
  const auto place = std::partition_point(caller.callees.begin(), caller.callees.end(),
                                          [&](const SideGraph::Call& call) { return call.other < callee; });
  if (place != caller.callees.end() && place->other == callee) {
    place->cost += cost;
  } else {
    caller.callees.insert(place, {callee, cost});
  }
}

}  // namespace

std::vector<Part> join_parts(Matching& matching) {
  SideGraphs& sides = matching.graphs;
  std::vector<Subtree> trees;
  for (Index host = 0; host < sides[0].groups.size(); ++host) {
    if (!sides[0].groups[host].is_present || !sides[1].groups[host].is_present) continue;
    for (Subtree& tree : HostSearch(matching, host).run()) trees.push_back(std::move(tree));
  }

  std::vector<Part> parts;
  std::map<std::pair<bool, Index>, double> given;
  for (const Subtree& tree : trees) {
    const Part& first = tree.parts.front();
    // In a cycle the shares of a function can add up to more than it has.
    constexpr double kAll = 1 + 1e-9;
    const auto overdraws = [&](const Part& part) { return given[{part.is_new, part.function}] + part.share > kAll; };
    if (std::any_of(tree.parts.begin(), tree.parts.end(), overdraws)) continue;
    for (const Part& part : tree.parts) given[{part.is_new, part.function}] += part.share;
    parts.insert(parts.end(), tree.parts.begin(), tree.parts.end());
    SideGraph::Group& host = sides[first.is_new ? 1 : 0].groups[first.host];
    std::erase_if(host.callees, [&](const SideGraph::Call& call) { return call.other == first.function; });
    for (const auto& [target, cost] : tree.spending) {
      if (target != first.host) add_call(host, target, cost);
    }
  }
  for (const auto& [key, share] : given) {
    for (SideGraph::Call& call : sides[key.first ? 1 : 0].groups[key.second].callees) call.cost *= 1 - share;
  }
  return parts;
}

}  // namespace profkit
