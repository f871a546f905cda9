
#include <cmath>
#include "libanalysis/diff/build.h"

namespace profkit {
namespace {

using Index = Pairing::Index;

class NamelessMatcher {
 public:
  explicit NamelessMatcher(Builds& builds) : builds_(builds), pairing_(builds.pairing) {}

  void run() {
    constexpr int kMostRounds = 30;
    pair_addresses(true);
    // Each match gives its neighbours one more to go by. The surest evidence is tried first, every time.
    for (int round = 0; round < kMostRounds; ++round) {
      bool found = pair_by({.callers = true, .callees = true, .calls = true});
      found |= pair_by({.callers = true, .callees = true});
      if (!found && !pair_by({.callees = true}) && !pair_by({.callers = true, .calls = true}) &&
          !pair_by({.callers = true}))
        break;
    }
    pair_addresses(false);
    for (int round = 0; round < kMostRounds && pair_with_names(); ++round) {
    }
  }

 private:
  struct Evidence {
    bool callers = false, callees = false, calls = false;
  };

  const Builds::Unit& unit(bool is_new, Index index) const { return builds_.unit(is_new, index); }

  bool pair_by(Evidence evidence) {
    using Key = std::tuple<std::uint32_t, std::vector<Index>, std::vector<Index>, std::int64_t>;
    return pairing_.pair_unique([&](bool is_new, Index index) -> std::optional<Key> {
      if (!unit(is_new, index).is_address()) return std::nullopt;
      const SideGraph::Group& own = builds_.around(is_new, index);
      Key key{unit(is_new, index).object, evidence.callers ? builds_.known(is_new, own.callers) : std::vector<Index>{},
              evidence.callees ? builds_.known(is_new, own.callees) : std::vector<Index>{},
              evidence.calls ? std::llround(own.calls) : 0};
      return std::get<1>(key).empty() && std::get<2>(key).empty() ? std::nullopt : std::optional(std::move(key));
    });
  }

  /// A binary may have given its names to only one side. Returns whether it found such a pair.
  bool pair_with_names() {
    const auto key_of = [&](bool is_new, Index index) {
      const SideGraph::Group& own = builds_.around(is_new, index);
      std::pair key{builds_.known(is_new, own.callers), builds_.known(is_new, own.callees)};
      return key.first.empty() ? std::nullopt : std::optional(std::move(key));
    };
    bool found = false;
    pairing_.for_each_shared_key(key_of, [&](const std::vector<Index>& old_units, const std::vector<Index>& new_units) {
      const Builds::Unit& before = unit(false, old_units.front());
      const Builds::Unit& after = unit(true, new_units.front());
      if (old_units.size() > 1 || new_units.size() > 1 || before.is_address() == after.is_address()) return;
      // A PLT stub gets its object together with its name.
      const bool is_stub = before.name.ends_with("@plt") || after.name.ends_with("@plt");
      if (before.object != after.object && !is_stub) return;
      pairing_.pair(old_units.front(), new_units.front());
      found = true;
    });
    return found;
  }

  std::vector<std::string_view> names_around(bool is_new, Index index) const {
    std::vector<std::string_view> names;
    const SideGraph::Group& own = builds_.around(is_new, index);
    for (const auto* list : {&own.callers, &own.callees}) {
      for (const SideGraph::Call& call : *list) {
        const Index other = call.other;
        const Index partner = is_new ? pairing_.old_of(other) : Pairing::kNone;
        names.emplace_back(partner != Pairing::kNone ? unit(false, partner).name : unit(is_new, other).name);
      }
    }
    sort_unique(names);
    return names;
  }

  /// A shortcut for two runs of one binary, which mostly list their functions in the same order.
  bool has_same_neighbours(Index old_unit, Index new_unit) const {
    const auto is_same = [&](const SideGraph::Call& before, const SideGraph::Call& after) {
      const Index partner = pairing_.old_of(after.other);
      return partner != Pairing::kNone ? partner == before.other
                                       : unit(false, before.other).name == unit(true, after.other).name;
    };
    const SideGraph::Group& before = builds_.around(false, old_unit);
    const SideGraph::Group& after = builds_.around(true, new_unit);
    return std::ranges::equal(before.callers, after.callers, is_same) &&
           std::ranges::equal(before.callees, after.callees, is_same);
  }

  /// After a rebuild an address can belong to another function, so its neighbours must agree: most, or else one.
  void pair_addresses(bool needs_most) {
    const auto key_of = [&](bool is_new, Index index) {
      const Builds::Unit& own = unit(is_new, index);
      return own.is_address() ? std::optional(std::tuple(own.object, own.file, std::string_view(own.name)))
                              : std::nullopt;
    };
    pairing_.for_each_shared_key(key_of, [&](const std::vector<Index>& old_units, const std::vector<Index>& new_units) {
      if (has_same_neighbours(old_units.front(), new_units.front()))
        return pairing_.pair(old_units.front(), new_units.front());
      const std::vector<std::string_view> before = names_around(false, old_units.front());
      const std::vector<std::string_view> after = names_around(true, new_units.front());
      const auto shared =
          static_cast<std::size_t>(std::count_if(before.begin(), before.end(), [&](std::string_view name) {
            return std::binary_search(after.begin(), after.end(), name);
          }));
      const std::size_t most = std::max(before.size(), after.size());
      if (most == 0 || (needs_most ? 3 * shared >= 2 * most : shared > 0))
        pairing_.pair(old_units.front(), new_units.front());
    });
  }

  const Builds& builds_;
  Pairing& pairing_;
};

}  // namespace

void pair_nameless(Builds& builds) {
  const auto has_addresses = [](const std::vector<Builds::Unit>& units) {
    return std::any_of(units.begin(), units.end(), std::mem_fn(&Builds::Unit::is_address));
  };
  if (has_addresses(builds.units[0]) || has_addresses(builds.units[1])) NamelessMatcher(builds).run();
}

}  // namespace profkit
