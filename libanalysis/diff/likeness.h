#pragma once

#include "libanalysis/diff/build.h"

namespace profkit {

/// What speaks for two functions of different names being one, and what against it.
class Likeness {
 public:
  using Index = Pairing::Index;

  /// From this many points on there is little doubt. No single piece of evidence reaches it.
  static constexpr double kConvincing = 4;

  explicit Likeness(const Builds& builds);

  /// Whether it has a name of its own and as yet no partner.
  bool is_free(bool is_new, Index unit) const {
    return builds_.partner(is_new, unit) == Pairing::kNone && has_own_name(builds_.unit(is_new, unit));
  }
  /// "get" for "app::Cache::get(int)". Only for those that were free at first.
  std::string_view last_name(bool is_new, Index unit) const { return traits(is_new, unit).last_name; }

  /// It grows as neighbours get their partners.
  double points(Index old_unit, Index new_unit) const;

  /// The share of a piece's lines that cost exactly as much as one of the whole's, which is on the other side.
  /// Nothing if lines cannot tell.
  std::optional<double> share_of_lines_in(bool is_new, Index piece, Index whole) const;

 private:
  struct Traits {
    std::string bare_name, last_name;
    std::vector<std::uint32_t> lines;  // those in its own file, sorted
    std::vector<Cost> line_costs;      // sorted, and only if they were counted
  };
  struct Overlap {
    std::size_t shared = 0, different = 0;
    double share() const { return static_cast<double>(shared) / static_cast<double>(shared + different); }
  };

  static bool has_own_name(const Builds::Unit& unit);
  const Traits& traits(bool is_new, Index unit) const;
  void read_lines(bool is_new, bool of_all_dear_ones);
  Overlap overlap(const std::vector<SideGraph::Call>& before, const std::vector<SideGraph::Call>& after) const;
  double points_for_name_and_place(Index old_unit, Index new_unit) const;
  double points_for_figures(Index old_unit, Index new_unit) const;
  double points_for_lines(Index old_unit, Index new_unit) const;

  const Builds& builds_;
  std::array<absl::flat_hash_map<Index, Traits>, 2> traits_;
};

}  // namespace profkit
