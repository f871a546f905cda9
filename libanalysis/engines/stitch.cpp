#include "libanalysis/engines/stitch.h"

#include <absl/container/flat_hash_map.h>

#include "libanalysis/model/truncated_stacks.h"
#include "libanalysis/support/buckets.h"

namespace profkit {
namespace {

/// For each stack, how many of its frames are below the root `[cut off]`, that root counted too. 0 if it is complete.
Column<std::uint32_t, StackId> truncated_depths(const Profile& profile) {
  const StackTable& table = profile.stacks()->table;
  Column<std::uint32_t, StackId> depths(1);
  for (const auto& [parent, frame] : std::span(table.begin() + 1, table.end())) {
    const bool is_cut = parent == StackId::none
                            ? profile.symbols.name(profile.symbols.frames[frame].function) == kTruncationName
                            : depths[parent] > 0;
    depths.push_back(is_cut ? depths[parent] + 1 : 0);
  }
  return depths;
}

/// Stacks are compared by function, so that lines, and whether they were read, make no difference.
class Stitcher {
 public:
  explicit Stitcher(Profile& profile)
      : symbols_(profile.symbols), stacks_(*profile.stacks()), depths_(truncated_depths(profile)) {
    const StackTable& table = stacks_.table;
    Column<bool, StackId> is_used(table.size());
    for (const Sample& sample : stacks_.samples) {
      for (StackId stack = sample.stack; stack != StackId::none && !is_used[stack]; stack = table[stack].parent)
        is_used[stack] = true;
    }

    for (const StackId stack : table.ids()) {
      if (!is_used[stack]) continue;
      const auto function = static_cast<FrameId>(symbols_.frames[table[stack].frame].function);
      const StackId caller = path_of_[table[stack].parent];
      const StackId path = path_of_[stack] = paths_.push(caller, function);
      if (row_of(path) < facts_.size()) continue;
      const bool repeats = caller != StackId::none && paths_.table()[caller].frame == function;
      facts_.push_back({stack, repeats ? facts_[caller].folded : folded_.push(facts_[caller].folded, function)});
      if (depths_[stack] > 1) cut_children_[{depths_[stack] == 2 ? StackId::none : caller, function}] = path;
    }
  }

  /// Returns whether any stack was stitched.
  bool run() {
    if (cut_children_.empty()) return false;
    find_matches();
    return move_samples();
  }

 private:
  static constexpr int kLongestOverlap = 100;
  struct Facts {
    StackId example{};  // a stack with this path
    StackId folded{};   // the path without direct recursion, whose depth a cut hides anyway
    StackId start{};    // for a cut-off path: where in a complete one its longest match begins
    bool is_ambiguous = false;
  };
  struct Match {
    StackId cut, start, end;
  };

  bool is_complete(StackId path) const { return depths_[facts_[path].example] == 0; }

  /// As far as `other` has any.
  bool have_same_callers(StackId complete, StackId other) const {
    StackId a = facts_[complete].folded, b = facts_[other].folded;
    const StackTable& table = folded_.table();
    if (is_complete(other)) return a == b;
    for (; table[b].parent != StackId::none; a = table[a].parent, b = table[b].parent) {
      if (a == StackId::none || table[a].frame != table[b].frame) return false;
    }
    return true;
  }

  void find_matches() {
    const StackTable& paths = paths_.table();
    const Buckets children(paths.size(), paths.size(),
                           [&](std::size_t row) { return paths[static_cast<StackId>(row)].parent; });
    std::vector<Match> matches, longer;
    const auto try_match = [&](StackId cut, StackId start, StackId end) {
      const auto found = cut_children_.find({cut, paths[end].frame});
      if (found == cut_children_.end()) return;
      longer.push_back({found->second, start, end});
      Facts& own = facts_[found->second];
      if (own.start == StackId::none && is_complete(start)) own.start = start;
      own.is_ambiguous = own.is_ambiguous || (own.start != StackId::none && !have_same_callers(own.start, start));
    };
    // Matches in cut-off stacks lead to no root, but can show other callers. They come last, and so they stay.
    for (const bool wants_complete : {true, false}) {
      for (const StackId path : paths.ids()) {
        const std::uint32_t depth = depths_[facts_[path].example];
        if (path != StackId::none && (wants_complete ? depth == 0 : depth > 2)) try_match(StackId::none, path, path);
      }
    }
    for (int overlap = 1; overlap < kLongestOverlap && !longer.empty(); ++overlap) {
      matches = std::exchange(longer, {});
      for (const auto& [cut, start, end] : matches) {
        if (facts_[cut].start == StackId::none) continue;
        for (const std::uint32_t child : children[end]) try_match(cut, start, static_cast<StackId>(child));
      }
    }
    for (const StackId path : paths.ids()) {
      if (facts_[path].start != StackId::none) continue;
      facts_[path].start = facts_[paths[path].parent].start;
      facts_[path].is_ambiguous = facts_[paths[path].parent].is_ambiguous;
    }
  }

  bool move_samples() {
    StackTableBuilder table;
    Column<StackId, StackId> copies(stacks_.table.size());
    Column<FrameId> frames;
    std::vector<StackId> missing;
    const auto is_copied = [&](StackId row) { return copies[row] != StackId::none; };
    const auto copy_row = [&](StackId row) {
      copies[row] = table.push(copies[stacks_.table[row].parent], stacks_.table[row].frame);
    };
    const auto copy = [&](StackId stack) {
      copy_missing_rows(stacks_.table, stack, missing, is_copied, copy_row);
      return copies[stack];
    };
    bool has_moved = false;
    for (Sample& sample : stacks_.samples) {
      const Facts& own = facts_[path_of_[sample.stack]];
      if (own.start == StackId::none || own.is_ambiguous) {
        sample.stack = copy(sample.stack);
        continue;
      }
      frames.clear();
      for (StackId at = sample.stack; depths_[at] > 1; at = stacks_.table[at].parent)
        frames.push_back(stacks_.table[at].frame);
      sample.stack = copy(stacks_.table[facts_[own.start].example].parent);
      for (std::size_t i = frames.size(); i-- > 0;) sample.stack = table.push(sample.stack, frames[i]);
      has_moved = true;
    }
    stacks_.table = std::move(table).finish();
    return has_moved;
  }

  const Symbols& symbols_;
  Stacks& stacks_;
  Column<std::uint32_t, StackId> depths_;
  StackTableBuilder paths_;  // with functions in the place of frames
  StackTableBuilder folded_;
  Column<StackId, StackId> path_of_ = Column<StackId, StackId>(stacks_.table.size());
  Column<Facts, StackId> facts_ = Column<Facts, StackId>(1);
  absl::flat_hash_map<std::pair<StackId, FrameId>, StackId> cut_children_;
};

}  // namespace

bool stitch_stacks(Profile& profile) {
  // A second round, on the stitched stacks, would attach more but is wrong far more often.
  return Stitcher(profile).run();
}

Cost truncated_cost(const Profile& profile, const Metric& metric) {
  const Column<std::uint32_t, StackId> depths = truncated_depths(profile);
  const CostTable<Sample>& samples = profile.stacks()->samples;
  Cost sum = 0;
  for (const std::size_t row : samples.ids()) {
    if (depths[samples[row].stack] > 0) add_cost(sum, metric.of(samples.costs(row)));
  }
  return sum;
}

}  // namespace profkit
