#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "libanalysis/support/buckets.h"

namespace profkit {

/// The bare shape of a directed graph, and the classic algorithms on it. None of them recurses.
class Digraph {
 public:
  using Vertex = std::uint32_t;
  using Edge = std::pair<Vertex, Vertex>;

  Digraph(std::size_t vertex_count, std::vector<Edge> edges);

  Digraph reversed() const;

  /// Marks every vertex that a path leads to from a marked one.
  Column<bool> reachable_from(Column<bool> marked) const;

  static constexpr std::uint32_t kNoLabel = ~0U;
  static constexpr std::uint32_t kSeveralLabels = ~1U;
  static std::uint32_t join_labels(std::uint32_t a, std::uint32_t b) {
    return a == kNoLabel ? b : (b == kNoLabel || a == b ? a : kSeveralLabels);
  }

  /// Joins each vertex's label with those of all vertices from which a path leads to it.
  Column<std::uint32_t> spread_labels(Column<std::uint32_t> labels) const;

  /// The number of each vertex's strongly connected component. An edge never leads to a higher number.
  Column<std::uint32_t> components() const;

 private:
  std::size_t vertex_count_;
  std::vector<Edge> edges_;
};

}  // namespace profkit
