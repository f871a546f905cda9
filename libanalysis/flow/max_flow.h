#pragma once

#include <cstdint>
#include <vector>

#include "libanalysis/support/buckets.h"

namespace profkit {

/// Maximum flows by Dinic's method, for many queries on one network. A query costs only what it explores, whereas
/// Boost's algorithms start by resetting the whole network.
class MaxFlow {
 public:
  using Vertex = std::uint32_t;
  struct Edge {
    Vertex from = 0;
    Vertex to = 0;
    std::int64_t capacity = 0;
    std::int64_t flow = 0;  ///< What it carries already, and so can give back.
  };

  MaxFlow(std::size_t vertex_count, const std::vector<Edge>& edges);

  /// Sends as much more as fits, and returns how much that is.
  std::int64_t push(Vertex source, Vertex sink);
  std::int64_t flow(std::size_t edge) const { return ends_[2 * edge + 1].room; }

  /// How much push() would send. The network stays as it is.
  std::int64_t probe(Vertex source, Vertex sink);

 private:
  /// Each edge has two: 2n forwards, and 2n + 1 backwards.
  struct End {
    Vertex to;
    std::int64_t room;
  };
  struct Visit {
    std::uint64_t phase = 0;
    std::uint32_t depth = 0;
    std::uint32_t next = 0;  ///< The first of its ends that may still lead on.
  };

  bool find_depths(Vertex source, Vertex sink);
  std::int64_t augment(Vertex source, Vertex sink);

  Column<End> ends_;
  Buckets leaving_;
  Column<Visit> visits_;
  std::uint64_t phase_ = 0;
  std::vector<Vertex> queue_;
  std::vector<std::uint32_t> path_;
  std::vector<std::pair<std::uint32_t, std::int64_t>> sent_;
};

}  // namespace profkit
