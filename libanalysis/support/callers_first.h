#pragma once

#include <vector>

#include "libanalysis/support/buckets.h"

namespace profkit {

/// All vertices, depth first from the roots and reversed, so that only an edge that closes a cycle leads backwards.
/// `leaving` has each vertex's edges.
template <typename Vertex, typename IsRoot, typename EndOf>
std::vector<Vertex> callers_first(std::size_t count, const Buckets& leaving, IsRoot is_root, EndOf end_of) {
  std::vector<Vertex> order;
  Column<bool, Vertex> is_seen(count);
  std::vector<std::pair<Vertex, std::size_t>> path;
  for (const bool only_roots : {true, false}) {
    for (const Vertex root : is_seen.ids()) {
      if (is_seen[root] || (only_roots && !is_root(root))) continue;
      is_seen[root] = true;
      for (path.emplace_back(root, 0); !path.empty();) {
        auto& [vertex, next] = path.back();
        if (next == leaving[vertex].size()) {
          order.push_back(vertex);
          path.pop_back();
        } else if (const Vertex end = end_of(leaving[vertex][next++]); !std::exchange(is_seen[end], true)) {
          path.emplace_back(end, 0);
        }
      }
    }
  }
  return {order.rbegin(), order.rend()};
}

}  // namespace profkit
