#pragma once

#include "libanalysis/diff/matching.h"
#include "libanalysis/diff/pairing.h"

namespace profkit {

/// The functions of both sides, while they are being matched. The clones of a function are one unit.
struct Builds {
  using Index = Pairing::Index;

  struct Unit {
    std::uint32_t object = 0;  ///< A path class, as is the next.
    std::uint32_t file = 0;
    std::string name{};
    std::string_view spelling{};  ///< The name in the profile, if it has only one there.

    bool is_address() const { return name.starts_with("0x"); }
  };

  const Unit& unit(bool is_new, Index index) const { return units[is_new ? 1 : 0][index]; }
  const SideGraph& graph(bool is_new) const { return graphs[is_new ? 1 : 0]; }
  const SideGraph::Group& around(bool is_new, Index index) const { return graph(is_new).groups[index]; }
  Index partner(bool is_new, Index index) const { return is_new ? pairing.old_of(index) : pairing.new_of(index); }

  /// The ends of these calls that have a partner, as the base's units and sorted.
  std::vector<Index> known(bool is_new, const std::vector<SideGraph::Call>& calls) const {
    std::vector<Index> result;
    for (const SideGraph::Call& call : calls) {
      const Index other = partner(is_new, call.other);
      if (other != Pairing::kNone) result.push_back(is_new ? other : call.other);
    }
    sort_unique(result);
    return result;
  }

  std::span<const Run> runs;
  std::vector<Groups> groups{};  ///< For each run: the unit of each function, among those of its side.
  std::array<std::vector<Unit>, 2> units{};
  SideGraphs graphs{};
  Pairing pairing{0, 0};
};

/// Pairs the functions whose only name is their address, by their callers and callees where those leave no choice.
void pair_nameless(Builds& builds);

}  // namespace profkit
