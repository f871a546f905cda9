#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>

#include "formats/common/stack_collector.h"

namespace profkit {

/// Gathers stacks of addresses in a process, whose list of mappings comes only at the end of the file.
class MappedStacks {
 public:
  explicit MappedStacks(Detail detail) : collector(detail) {}

  StackCollector collector;  ///< For metrics and metadata, and for stacks that have their names.

  /// The costs to add a sample's to. Its addresses are innermost first, and but for that one they are return addresses.
  std::span<Cost> costs_of(std::span<const std::uint64_t> addresses);

  /// A line of /proc/PID/maps, or of Google's short form. Any other is passed over.
  void read_mapping(std::string_view line);
  /// Empty if it lies in no mapping.
  std::string_view object_at(std::uint64_t address);

  Profile finish() &&;

 private:
  MappingId mapping_at(std::uint64_t address);

  absl::flat_hash_map<std::uint64_t, FrameId> numbers_;  // they stand for frames in `stacks_`
  Column<std::uint64_t, FrameId> addresses_;
  StackTableBuilder stacks_;
  CostTable<StackId> samples_;
  std::vector<FrameId> path_;
  std::map<std::uint64_t, MappingId> mappings_;  // by their limit
  std::string build_;                            // what "$build" stands for
};

}  // namespace profkit
