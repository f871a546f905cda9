#pragma once

#include <absl/container/flat_hash_map.h>

#include "formats/native/address_frames.h"

namespace profkit::perf_data {

/// Numbers the distinct addresses in stacks. Until they are named, such a number stands in for a frame.
class Addresses {
 public:
  /// Adds a row for it, whose number flush() fills in. In a batch the cache misses overlap.
  StackId push(StackTable& table, StackId parent, const CodeAddress& address) {
    constexpr std::size_t kBatchSize = 1024;
    if (pending_.size() == kBatchSize) flush(table);
    pending_.push_back(address);
    return table.push_back({parent, {}});
  }

  void flush(StackTable& table);

  /// By number.
  std::span<const CodeAddress> all() const { return {addresses_.begin(), addresses_.size()}; }

 private:
  Column<CodeAddress> pending_;
  Column<CodeAddress, FrameId> addresses_;
  absl::flat_hash_map<std::pair<std::uintptr_t, std::uint64_t>, FrameId> numbers_;
};

}  // namespace profkit::perf_data
