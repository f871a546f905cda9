#pragma once

#include <array>
#include "libanalysis/diff/run.h"

namespace profkit {

/// Who calls whom on one side of a comparison, and at what cost, in the mean of its runs.
struct SideGraph {
  using Index = std::uint32_t;

  struct Call {
    Index other = 0;
    double cost = 0;
    double calls = 0;
  };

  struct Group {
    bool is_present = false;
    double self = 0;
    double calls = 0;
    std::vector<Call> callers{}, callees{};  ///< Sorted. Calls to itself are left out.

    /// In a cycle this counts nested calls repeatedly.
    double spent() const;
    const Call* call_to(Index callee) const;
  };

  /// `groups` has an entry for each of `runs`, of which only one side counts.
  SideGraph(std::span<const Run> runs, std::span<const Groups> groups, bool is_new);
  SideGraph() = default;

  /// No two groups may get one number.
  void renumber(const Column<Index>& numbers, std::size_t count);

  /// Whether so much cost is worth a reader's time, and cannot be missing on the other side by chance.
  bool is_telling(double cost) const;
  bool is_sampled() const { return per_sample > 0; }

  std::vector<Group> groups;
  double total = 0;
  double per_sample = 0;  ///< What one more sample adds to a mean. 0 if costs were counted.
};

/// The base's, and the new side's.
using SideGraphs = std::array<SideGraph, 2>;

SideGraphs side_graphs(std::span<const Run> runs, std::span<const Groups> groups);

/// The smaller amount as a share of the larger. 1 if they are equal, and 0 if their signs differ.
double agreement(double a, double b);

}  // namespace profkit
