#include "libanalysis/engines/hidden_leaves.h"

#include <absl/container/flat_hash_map.h>

namespace profkit {

void HiddenLeaves::note(const Column<bool, FrameId>& hidden) {
  Column<Leaf, StackId> ends(1);
  for (const auto& [parent, id] : std::span(stacks_.table.begin() + 1, stacks_.table.end())) {
    const Frame& frame = symbols_.frames[id];
    const Leaf above = ends[parent];
    const Leaf own{true, above.is_inlined && frame.inlined, above.is_hidden ? above.callee : frame.function};
    ends.push_back(hidden[id] ? own : Leaf());
  }
  for (const std::size_t row : leaves_.ids()) {
    const Leaf& end = ends[stacks_.samples[row].stack];
    if (end.is_hidden) leaves_[row] = {true, end.is_inlined && leaves_[row].is_inlined, end.callee};
  }
}

void HiddenLeaves::keep(const Column<bool>& kept) {
  Column<Leaf> left;
  for (const std::size_t row : kept.ids()) {
    if (kept[row]) left.push_back(leaves_[row]);
  }
  leaves_ = std::move(left);
}

void HiddenLeaves::forget_below(const Column<bool, FrameId>& marked) {
  const Column<bool, StackId> has_mark = stacks_with(stacks_.table, marked);
  for (const std::size_t row : leaves_.ids()) {
    if (has_mark[stacks_.table[stacks_.samples[row].stack].parent]) leaves_[row] = {};
  }
}

CostTable<HiddenCost> HiddenLeaves::costs() const {
  CostTable<HiddenCost> costs(stacks_.samples.width());
  absl::flat_hash_map<std::tuple<FrameId, FunctionId, bool>, std::size_t> rows;
  for (const std::size_t sample : leaves_.ids()) {
    const Leaf& leaf = leaves_[sample];
    if (!leaf.is_hidden) continue;
    const FrameId id = stacks_.table[stacks_.samples[sample].stack].frame;
    const Frame& frame = symbols_.frames[id];
    const auto [row, is_new] = rows.try_emplace({id, leaf.callee, leaf.is_inlined}, costs.size());
    if (is_new) costs.add({frame.function, leaf.callee, frame.position, false, leaf.is_inlined});
    add_costs(costs.costs(row->second), stacks_.samples.costs(sample));
  }
  return costs;
}

}  // namespace profkit
