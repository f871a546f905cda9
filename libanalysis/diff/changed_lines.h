#pragma once

#include "libanalysis/diff/parts.h"
#include "libanalysis/measure/noise.h"

namespace profkit {

/// A source line on both sides of a comparison, or on one. Its figures are means, and have no margins.
struct ChangedLine {
  struct Place {
    std::string_view file{};
    std::uint32_t number = 0;  ///< 0 if unknown.
  };

  std::optional<Place> base{}, next{};
  Change self{}, inclusive{};
  bool is_estimated = false;
  std::vector<SideGraph::Index> callees{};  ///< Matched rows, sorted.
  double blamed = 0;                        ///< In a cause: how much of that it accounts for.
  std::optional<std::string> text{};        ///< For whoever can read the source to fill in.

  Place shown() const { return next ? *next : base.value_or(Place()); }
};

/// The lines of some matched rows, in the order of the new side. Those that only moved are paired.
std::vector<std::vector<ChangedLine>> changed_lines(std::span<const Run> runs, const Matching& matching,
                                                    std::span<const Part> parts,
                                                    std::span<const SideGraph::Index> rows);

}  // namespace profkit
