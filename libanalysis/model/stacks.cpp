#include "libanalysis/model/stacks.h"

#include <absl/container/flat_hash_map.h>
#include <bit>

namespace profkit {

std::vector<FrameId> frames_of(const StackTable& table, StackId stack) {
  std::vector<FrameId> frames;
  for (; stack != StackId::none; stack = table[stack].parent) frames.push_back(table[stack].frame);
  std::reverse(frames.begin(), frames.end());
  return frames;
}

Column<bool, StackId> stacks_with(const StackTable& table, const Column<bool, FrameId>& frames) {
  Column<bool, StackId> has_one(1);
  for (const auto& [parent, frame] : std::span(table.begin() + 1, table.end()))
    has_one.push_back(has_one[parent] || frames[frame]);
  return has_one;
}

struct StackTableBuilder::Branches {
  struct Hash {
    std::size_t operator()(const StackRow& row) const { return absl::HashOf(std::bit_cast<std::uint64_t>(row)); }
  };
  absl::flat_hash_map<StackRow, StackId, Hash> stacks;
};

StackTableBuilder::StackTableBuilder() : table_(1), branches_(std::make_unique<Branches>()) {}
StackTableBuilder::~StackTableBuilder() = default;

StackId StackTableBuilder::push_branch(StackRow row) {
  const auto [entry, is_new] = branches_->stacks.try_emplace(row);
  if (is_new) entry->second = table_.push_back(row);
  return entry->second;
}

StackId StackTableBuilder::push_path(std::span<const FrameId> frames) {
  const FrameId* const end = frames.data() + frames.size();
  const FrameId* frame = std::mismatch(frames.data(), end, previous_frames_.begin(), previous_frames_.end()).first;
  const auto shared = static_cast<std::size_t>(frame - frames.data());
  previous_frames_.resize(shared);
  previous_frames_.append(frame, frames.size() - shared);
  previous_stacks_.resize(shared);
  StackId stack = shared == 0 ? StackId::none : previous_stacks_.back();
  StackId* stacks = previous_stacks_.extend(frames.size() - shared);
  for (; frame != end && row_of(stack) + 1 < table_.size(); ++frame) *stacks++ = stack = push(stack, *frame);
  // The newest row has no children yet, so the rest is new too.
  for (StackRow* row = table_.extend(static_cast<std::size_t>(end - frame)); frame != end; ++frame) {
    *row++ = {stack, *frame};
    *stacks++ = stack = static_cast<StackId>(row_of(stack) + 1);
  }
  return stack;
}

/// Most stacks occur with one label set only. Their rows are found without hashing.
struct SampleTableBuilder::Index {
  static constexpr std::uint32_t kNoRow = ~0U;

  Column<std::uint32_t, StackId> first_row;
  absl::flat_hash_map<std::pair<StackId, LabelSetId>, std::uint32_t> further_rows;
};

SampleTableBuilder::SampleTableBuilder(std::size_t width)
    : samples_(width), queued_(width), index_(std::make_unique<Index>()) {}
SampleTableBuilder::~SampleTableBuilder() = default;

std::span<Cost> SampleTableBuilder::costs_of(const Sample& sample) {
  if (sample.time != Sample::kNoTime) return samples_.add(sample);
  if (row_of(sample.stack) >= index_->first_row.size()) {
    index_->first_row.resize(row_of(sample.stack) + 1, Index::kNoRow);
  }
  std::uint32_t* row = &index_->first_row[sample.stack];
  if (*row != Index::kNoRow && samples_[*row].labels != sample.labels) {
    row = &index_->further_rows.try_emplace({sample.stack, sample.labels}, Index::kNoRow).first->second;
  }
  if (*row != Index::kNoRow) return samples_.costs(*row);
  *row = static_cast<std::uint32_t>(samples_.size());
  return samples_.add(sample);
}

void SampleTableBuilder::add_queued() {
  for (const Sample& sample : queued_) {
    if (row_of(sample.stack) >= index_->first_row.size() || index_->first_row[sample.stack] == Index::kNoRow) continue;
    samples_.prefetch(index_->first_row[sample.stack]);
  }
  for (const std::size_t row : queued_.ids()) add_costs(costs_of(queued_[row]), queued_.costs(row));
  queued_.resize(0);
}

void SampleTableBuilder::widen(std::size_t width) {
  samples_.widen(width);
  queued_.widen(width);
}

void SampleTableBuilder::scale(std::size_t metric, Cost factor) {
  add_queued();
  samples_.scale(metric, factor);
}

CostTable<Sample> SampleTableBuilder::finish() && {
  add_queued();
  return std::move(samples_);
}

void merge_equal_samples(Stacks& stacks) {
  SampleTableBuilder merged(stacks.samples.width());
  for (const std::size_t row : stacks.samples.ids())
    add_costs(merged.costs_of(stacks.samples[row]), stacks.samples.costs(row));
  stacks.samples = std::move(merged).finish();
}

Column<StackLinks, StackId> link_stacks(const StackTable& table, SiblingOrder order) {
  Column<StackLinks, StackId> links(table.size());
  const auto prepend = [&](StackId stack) {
    links[stack].next_sibling = std::exchange(links[table[stack].parent].first_child, stack);
  };
  for (std::size_t row = table.size() - 1; row > 0; --row) prepend(static_cast<StackId>(row));
  if (order == SiblingOrder::by_row) return links;
  std::vector<std::pair<FrameId, StackId>> children;
  for (StackLinks& parent : links) {
    if (links[parent.first_child].next_sibling == StackId::none) continue;
    children.clear();
    for (StackId child = parent.first_child; child != StackId::none; child = links[child].next_sibling) {
      children.emplace_back(table[child].frame, child);
    }
    std::sort(children.begin(), children.end(), std::greater());
    parent.first_child = StackId::none;
    for (const auto& [frame, child] : children) prepend(child);
  }
  return links;
}

}  // namespace profkit
