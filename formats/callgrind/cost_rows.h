#pragma once

#include "formats/io/input.h"
#include "libanalysis/model/profile.h"

namespace profkit::callgrind {

/// Puts the costs of lines into a graph's rows, and keeps those few and narrow. A file can declare thousands of events,
/// so rows have room only for those that lines have reached.
class CostRows {
 public:
  /// `line` is the one being read.
  CostRows(const Input& input, const std::uint64_t& line, Profile& profile)
      : input_(input), line_(line), profile_(profile), graph_(*profile.graph()) {}

  /// The stored column of each cost on the lines that follow.
  void use_columns(const std::vector<std::size_t>& columns);
  void start_block(bool is_repeated) {
    repeated_blocks_ += is_repeated ? 1 : 0;
    has_open_row_ = false;
  }

  /// It moves the rows, so it comes before one is asked for.
  void make_room_for(std::span<const Cost> costs) {
    if (costs.size() > columns_with_room_) widen_for(costs);
  }
  /// Those of a new row, or with `may_join` those of the last if that is the same.
  Cost* self_costs(const SelfCost& row, bool may_join) {
    const bool is_exact = !row.estimated && !row.divided;
    const std::size_t last = graph_.self.size() - 1;
    if (is_exact && has_open_row_ && graph_.self[last].node == row.node && graph_.self[last].position == row.position)
      return graph_.self.costs(last).data();
    has_open_row_ = is_exact && may_join;
    return graph_.self.add(row).data();
  }
  void add(std::span<const Cost> costs, Cost* row) const {
    const std::size_t width = graph_.self.width();
    for (std::size_t index = 0; index < costs.size(); ++index) {
      if (columns_[index] < width) add_cost(row[columns_[index]], costs[index]);
    }
  }

  /// The self costs since it was last called.
  std::vector<Cost> take_part_sums();
  /// Xdebug writes a block for every single call, and each part repeats the functions. Memory must not follow that.
  void compact_if_repetitive();
  void finish();

 private:
  void widen_for(std::span<const Cost> costs);
  void widen(std::size_t width);
  void sum_new_rows();
  bool is_repetitive() const { return 2 * repeated_blocks_ > graph_.nodes.size(); }

  const Input& input_;
  const std::uint64_t& line_;
  Profile& profile_;
  Graph& graph_;
  std::vector<std::size_t> columns_;
  std::size_t columns_with_room_ = 0;  // the first so many
  bool has_open_row_ = false;
  std::vector<Cost> part_sums_;
  std::size_t summed_rows_ = 0;
  std::size_t repeated_blocks_ = 0;
  std::size_t compacted_rows_ = 0;
};

}  // namespace profkit::callgrind
