#pragma once

#include <limits>
#include <memory>
#include <vector>

#include "libanalysis/model/costs.h"
#include "libanalysis/model/ids.h"

namespace profkit {

/// A stack is its innermost frame on top of a shorter stack. Parents come before their children.
struct StackRow {
  StackId parent{};
  FrameId frame{};
  bool operator==(const StackRow&) const = default;
};

/// Row 0 is the empty stack, whose frame means nothing.
using StackTable = Column<StackRow, StackId>;

struct Sample {
  static constexpr std::int64_t kNoTime = std::numeric_limits<std::int64_t>::min();

  StackId stack{};
  LabelSetId labels{};
  std::int64_t time = kNoTime;  ///< In nanoseconds, on the recorder's clock.
};

/// The body of a profile that has whole stacks. No sample has the empty stack.
struct Stacks {
  StackTable table = StackTable(1);
  CostTable<Sample> samples;
};

/// For readers, which must not gather frames without end.
inline void require_sane_depth(std::size_t frames) {
  if (frames > 1'000'000) throw Error("a stack is deeper than the limit of a million frames");
}

/// The frames of a stack, outermost first.
std::vector<FrameId> frames_of(const StackTable& table, StackId stack);

/// Those that hold one of these frames.
Column<bool, StackId> stacks_with(const StackTable& table, const Column<bool, FrameId>& frames);

/// Calls `copy(row)` for the rows of a stack that `is_copied` rejects, outermost first. `path` is scratch space.
template <typename IsCopied, typename Copy>
void copy_missing_rows(const StackTable& table, StackId stack, std::vector<StackId>& path, IsCopied is_copied,
                       Copy copy) {
  for (; stack != StackId::none && !is_copied(stack); stack = table[stack].parent) path.push_back(stack);
  for (; !path.empty(); path.pop_back()) copy(path.back());
}

/// Builds a table in which equal stacks have one id.
class StackTableBuilder {
 public:
  StackTableBuilder();
  ~StackTableBuilder();

  /// The stack in which `parent` calls `frame`.
  StackId push(StackId parent, FrameId frame) {
    // Stacks arrive whole, so most rows directly follow their parent. Only the others need the hash map.
    const StackRow wanted{parent, frame};
    const auto next = static_cast<StackId>(row_of(parent) + 1);
    if (row_of(next) == table_.size()) return table_.push_back(wanted);
    return table_[next] == wanted ? next : push_branch(wanted);
  }

  /// The stack of these frames, outermost first. What it shares with the previous path is not looked up again.
  StackId push_path(std::span<const FrameId> frames);

  const StackTable& table() const { return table_; }
  StackTable finish() && { return std::move(table_); }

 private:
  struct Branches;

  StackId push_branch(StackRow row);

  StackTable table_;
  std::unique_ptr<Branches> branches_;
  Column<FrameId> previous_frames_;
  Column<StackId> previous_stacks_;
};

/// Builds a sample table in which samples without a time are added up by stack and labels.
class SampleTableBuilder {
 public:
  explicit SampleTableBuilder(std::size_t width = 0);
  ~SampleTableBuilder();

  /// The costs to add this sample's to. Valid until the next call.
  std::span<Cost> costs_of(const Sample& sample);

  /// The same, but all zero: they are added later, with a few hundred others. In a large table that is faster.
  std::span<Cost> queue(const Sample& sample) {
    constexpr std::size_t kBatchSize = 256;
    if (queued_.size() == kBatchSize) add_queued();
    return queued_.add(sample);
  }

  std::size_t width() const { return samples_.width(); }
  void widen(std::size_t width);
  void scale(std::size_t metric, Cost factor);
  CostTable<Sample> finish() &&;

 private:
  struct Index;

  void add_queued();

  CostTable<Sample> samples_;
  CostTable<Sample> queued_;
  std::unique_ptr<Index> index_;
};

/// Rebuilds the stacks, outermost frame first. `step(table, new_parent, frame)` returns the new stack, which may be
/// the parent itself. Samples follow their stacks; one that ends up empty is the caller's to mend. Returns each stack's
/// new id.
template <typename Step>
Column<StackId, StackId> rewrite_stacks(Stacks& stacks, Step step) {
  StackTableBuilder table;
  Column<StackId, StackId> new_id(stacks.table.size());
  for (const StackId id : stacks.table.ids()) {
    if (id != StackId::none) new_id[id] = step(table, new_id[stacks.table[id].parent], stacks.table[id].frame);
  }
  stacks.table = std::move(table).finish();
  for (Sample& sample : stacks.samples) sample.stack = new_id[sample.stack];
  return new_id;
}

/// Adds up the samples without a time that have come to have the same stack and labels.
void merge_equal_samples(Stacks& stacks);

struct StackLinks {
  StackId first_child;
  StackId next_sibling;
};

enum class SiblingOrder { by_row, by_frame };

Column<StackLinks, StackId> link_stacks(const StackTable& table, SiblingOrder order);

/// Visits every stack but the empty one, depth first: `enter` before its children and `leave` after them.
template <typename Enter, typename Leave>
void walk_stacks(const StackTable& table, const Column<StackLinks, StackId>& links, Enter enter, Leave leave) {
  StackId stack = links[StackId::none].first_child;
  while (stack != StackId::none) {
    __builtin_prefetch(
        &table[links[stack].next_sibling]);  // a child mostly lies next to its parent, a sibling far away
    __builtin_prefetch(&links[links[stack].next_sibling]);
    enter(stack);
    StackId next = links[stack].first_child;
    for (; next == StackId::none && stack != StackId::none; stack = table[stack].parent) {
      leave(stack);
      next = links[stack].next_sibling;
    }
    stack = next;
  }
}

template <typename Enter, typename Leave>
void walk_stacks(const StackTable& table, Enter enter, Leave leave, SiblingOrder order = SiblingOrder::by_row) {
  walk_stacks(table, link_stacks(table, order), enter, leave);
}

}  // namespace profkit
