#include "libanalysis/diff/refactorings.h"

#include <cmath>
#include <map>

#include "libanalysis/diff/likeness.h"

namespace profkit {
namespace {

using Index = Pairing::Index;

class RenameFinder {
 public:
  RenameFinder(Builds& builds, const Likeness& likeness) : builds_(builds), likeness_(likeness) {}

  /// Pairs those that are clearly each other's best choice. Returns whether there were any.
  bool pair_round() {
    std::array<std::vector<Choice>, 2> choices{std::vector<Choice>(builds_.units[0].size()),
                                               std::vector<Choice>(builds_.units[1].size())};
    for (const auto& [old_unit, new_unit] : candidates()) {
      const double points = likeness_.points(old_unit, new_unit);
      choices[0][old_unit].consider(new_unit, points);
      choices[1][new_unit].consider(old_unit, points);
    }
    bool found = false;
    for (Index old_unit = 0; old_unit < choices[0].size(); ++old_unit) {
      const Choice& own = choices[0][old_unit];
      if (!own.is_clear() || choices[1][own.best].best != old_unit || !choices[1][own.best].is_clear()) continue;
      builds_.pairing.pair(old_unit, own.best);
      found = true;
    }
    return found;
  }

 private:
  struct Choice {
    void consider(Index other, double its_points) {
      runner_up = std::max(runner_up, std::min(points, its_points));
      if (its_points > points) std::tie(best, points) = std::pair(other, its_points);
    }
    bool is_clear() const {
      constexpr double kLead = 1;
      return points >= Likeness::kConvincing && points >= runner_up + kLead;
    }

    Index best = 0;
    double points = 0, runner_up = 0;
  };

  /// Those that share a caller or their last name, and all roots.
  std::vector<std::pair<Index, Index>> candidates() const {
    std::vector<std::pair<Index, Index>> pairs;
    const auto add_all = [&](const std::vector<Index>& old_units, const std::vector<Index>& new_units) {
      constexpr std::size_t kMostPairs = 400;  // among more, one will be alike by chance
      if (old_units.size() * new_units.size() > kMostPairs) return;
      for (const Index old_unit : old_units) {
        for (const Index new_unit : new_units) pairs.emplace_back(old_unit, new_unit);
      }
    };
    std::vector<Index> callers;
    for (Index unit = 0; unit < builds_.units[0].size(); ++unit) {
      if (!likeness_.is_free(false, unit)) continue;
      for (const Index caller : builds_.known(false, builds_.around(false, unit).callers)) callers.push_back(caller);
    }
    sort_unique(callers);
    for (const Index caller : callers)
      add_all(free_callees(false, caller), free_callees(true, builds_.partner(false, caller)));
    const auto name_of = [&](bool is_new, Index unit) {
      return likeness_.is_free(is_new, unit) ? std::optional(likeness_.last_name(is_new, unit)) : std::nullopt;
    };
    builds_.pairing.for_each_shared_key(name_of, add_all);
    const auto if_root = [&](bool is_new, Index unit) {
      const bool is_root = likeness_.is_free(is_new, unit) && builds_.around(is_new, unit).callers.empty();
      return is_root ? std::optional(true) : std::nullopt;
    };
    builds_.pairing.for_each_shared_key(if_root, add_all);
    sort_unique(pairs);
    return pairs;
  }

  std::vector<Index> free_callees(bool is_new, Index caller) const {
    std::vector<Index> units;
    for (const SideGraph::Call& call : builds_.around(is_new, caller).callees) {
      if (likeness_.is_free(is_new, call.other)) units.push_back(call.other);
    }
    return units;
  }

  Builds& builds_;
  const Likeness& likeness_;
};

/// Finds the functions of one side that together do what one function does on the other.
class PieceFinder {
 public:
  PieceFinder(Builds& builds, const Likeness& likeness, bool is_new)
      : builds_(builds), likeness_(likeness), is_new_(is_new) {}

  void add_to(std::vector<Piece>& all) {
    std::map<Site, std::vector<Index>> free_units;
    for (Index unit = 0; unit < builds_.units[is_new_ ? 1 : 0].size(); ++unit) {
      if (!likeness_.is_free(is_new_, unit) || !builds_.graph(is_new_).is_telling(own(unit).spent())) continue;
      const Site site = site_of(is_new_, unit);
      if (!std::get<0>(site).empty()) free_units[site].push_back(unit);
    }
    for (auto& [site, units] : free_units) {
      constexpr std::size_t kMostPieces = 4;  // more could add up to anything
      if (units.size() > kMostPieces) continue;
      std::ranges::stable_sort(units, std::greater(), [&](Index unit) { return own(unit).spent(); });
      const std::optional<Index> whole = only_whole(site, units);
      if (!whole) continue;
      if (builds_.partner(!is_new_, *whole) == Pairing::kNone)
        is_new_ ? builds_.pairing.pair(*whole, units.front()) : builds_.pairing.pair(units.front(), *whole);
      const Index rest = builds_.partner(!is_new_, *whole);
      for (const Index unit : units) {
        if (unit != rest) all.push_back({is_new_, unit, rest});
      }
    }
  }

 private:
  /// By callee, as the base's unit. Self cost is with the callees that have no partner.
  using Balance = std::map<Index, double>;
  /// Callers, object and file.
  using Site = std::tuple<std::vector<Index>, std::uint32_t, std::uint32_t>;

  const SideGraph::Group& own(Index unit) const { return builds_.around(is_new_, unit); }

  Site site_of(bool is_new, Index unit) const {
    const Builds::Unit& names = builds_.unit(is_new, unit);
    return {builds_.known(is_new, builds_.around(is_new, unit).callers), names.object, names.file};
  }

  std::optional<Index> only_whole(const Site& site, const std::vector<Index>& pieces) const {
    const Index old_caller = std::get<0>(site).front();
    const Index caller = is_new_ ? old_caller : builds_.partner(false, old_caller);
    std::vector<Index> wholes;
    for (const SideGraph::Call& call : builds_.around(!is_new_, caller).callees) {
      if (is_made_of(call.other, pieces) && site_of(!is_new_, call.other) == site) wholes.push_back(call.other);
    }
    return wholes.size() == 1 ? std::optional(wholes.front()) : std::nullopt;
  }

  bool is_made_of(Index whole, const std::vector<Index>& pieces) const {
    constexpr double kSameCount = 0.85;
    constexpr double kLeastSharedLines = 0.25;
    // Calls and saved registers add a little. Without counts of calls, costs are all the evidence.
    constexpr double kMostLeft = 0.15, kMostLeftWithoutCounts = 0.03;
    const SideGraph::Group& together = builds_.around(!is_new_, whole);
    const Index rest = builds_.partner(!is_new_, whole);
    if (rest == Pairing::kNone && (pieces.size() < 2 || !likeness_.is_free(!is_new_, whole))) return false;
    Balance balance;
    add_spending(!is_new_, whole, -1, balance);
    if (rest != Pairing::kNone) add_spending(is_new_, rest, 1, balance);
    double spent = 0;
    for (const Index piece : pieces) {
      if (agreement(own(piece).calls, together.calls) < kSameCount) return false;
      if (likeness_.share_of_lines_in(is_new_, piece, whole).value_or(1) < kLeastSharedLines) return false;
      add_spending(is_new_, piece, 1, balance);
      spent += own(piece).spent();
    }
    double left = 0;
    for (const auto& [target, cost] : balance) left += std::abs(cost);
    return left <= spent * (together.calls > 0 ? kMostLeft : kMostLeftWithoutCounts);
  }

  void add_spending(bool is_new, Index unit, double sign, Balance& balance) const {
    const SideGraph::Group& group = builds_.around(is_new, unit);
    balance[Pairing::kNone] += sign * group.self;
    for (const SideGraph::Call& call : group.callees) {
      const Index partner = builds_.partner(is_new, call.other);
      balance[is_new || partner == Pairing::kNone ? partner : call.other] += sign * call.cost;
    }
  }

  Builds& builds_;
  const Likeness& likeness_;
  bool is_new_;
};

}  // namespace

std::vector<Piece> pair_refactored(Builds& builds) {
  constexpr int kMostRounds = 30;  // each goes one call deeper into code where all was renamed
  const Likeness likeness(builds);
  RenameFinder renames(builds, likeness);
  for (int round = 0; round < kMostRounds && renames.pair_round(); ++round) {
  }
  std::vector<Piece> pieces;
  for (const bool is_new : {false, true}) PieceFinder(builds, likeness, is_new).add_to(pieces);
  // A piece of the base may since have become the whole of new pieces.
  std::erase_if(pieces, [&](const Piece& piece) { return builds.partner(piece.is_new, piece.unit) != Pairing::kNone; });
  return pieces;
}

}  // namespace profkit
