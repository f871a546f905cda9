#pragma once

#include "formats/common/v8_frames.h"

namespace profkit {

/// One thread's CPU profile from V8, which may come in pieces.
struct V8Profile {
  /// Arrays of node ids, and of the microseconds before each.
  struct Samples {
    Json ids, deltas;
  };

  std::vector<Json> node_lists{};
  std::vector<Samples> samples{};
  std::int64_t start_time = 0;  ///< In microseconds, as is the next.
  std::optional<std::int64_t> end_time{};
  LabelSetId labels{};
  /// A trace can lose pieces. Then a sample without its node has no stack, and a node without its parent is a root.
  bool may_lack_nodes = false;

  /// A .cpuprofile, or the same within a trace.
  static V8Profile of_whole(Json profile);

  /// Returns how often a node was missing.
  std::size_t add_to(V8Frames& frames) const;
};

}  // namespace profkit
