#include "formats/callgrind/cost_rows.h"

namespace profkit::callgrind {

void CostRows::use_columns(const std::vector<std::size_t>& columns) {
  constexpr std::size_t kUsualEvents = 32;  // valgrind has up to 20
  columns_ = columns;
  part_sums_.resize(profile_.metrics.stored.size());
  widen(kUsualEvents);
}

void CostRows::widen_for(std::span<const Cost> costs) {
  for (std::size_t index = columns_with_room_; index < costs.size(); ++index) {
    if (costs[index] != 0 && columns_[index] >= graph_.self.width()) widen(2 * columns_[index]);
  }
}

void CostRows::widen(std::size_t width) {
  constexpr std::size_t kMostNewCosts = 100'000'000;
  width = std::clamp(width, graph_.self.width(), profile_.metrics.stored.size());
  if ((width - graph_.self.width()) * (graph_.self.size() + graph_.arcs.size()) > kMostNewCosts)
    input_.fail(line_, "so many events come so late that the limit of 100 million empty costs is passed");
  graph_.self.widen(width);
  graph_.arcs.widen(width);
  const auto without_room = std::ranges::find_if(columns_, [&](std::size_t column) { return column >= width; });
  columns_with_room_ = static_cast<std::size_t>(without_room - columns_.begin());
}

void CostRows::sum_new_rows() {
  for (; summed_rows_ < graph_.self.size(); ++summed_rows_) add_costs(part_sums_, graph_.self.costs(summed_rows_));
  has_open_row_ = false;
}

std::vector<Cost> CostRows::take_part_sums() {
  sum_new_rows();
  return std::exchange(part_sums_, std::vector<Cost>(part_sums_.size()));
}

void CostRows::compact_if_repetitive() {
  constexpr std::size_t kFewRows = 50'000;
  if (!is_repetitive() || graph_.self.size() + graph_.arcs.size() < 2 * compacted_rows_ + kFewRows) return;
  sum_new_rows();
  compact_rows(graph_);
  summed_rows_ = graph_.self.size();
  compacted_rows_ = graph_.self.size() + graph_.arcs.size();
  repeated_blocks_ = 0;
}

void CostRows::finish() {
  if (graph_.self.width() < profile_.metrics.stored.size()) {
    profile_.metrics.keep_columns(graph_.self.width());
    profile_.ranges = CostTable<FunctionId>();
  }
  if (is_repetitive()) compact_rows(graph_);
}

}  // namespace profkit::callgrind
