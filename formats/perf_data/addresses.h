#pragma once

#include "formats/common/format.h"
#include "formats/perf_data/machine.h"

namespace profkit::perf_data {

/// Numbers the distinct addresses in stacks, and names them all at the end. Until then a number stands in for a frame.
class Addresses {
 public:
  /// `code` is null if it is unknown. A return address is named after the byte before it, which is in the call.
  struct Address {
    Code* code;
    std::uint64_t offset;
    bool is_return;
  };

  /// Adds a row for it, whose number flush() fills in. In a batch the cache misses overlap.
  StackId push(StackTable& table, StackId parent, const Address& address) {
    constexpr std::size_t kBatchSize = 1024;
    if (pending_.size() == kBatchSize) flush(table);
    pending_.push_back(address);
    return table.push_back({parent, {}});
  }
  void flush(StackTable& table);

  /// Puts real frames into the stacks of `profile`. Returns the new id of each stack.
  Column<StackId, StackId> resolve(Profile& profile, const Kernel& kernel, const ReadOptions& options,
                                   const Input& input) const;

 private:
  struct Group;

  std::vector<Group> groups() const;

  Column<Address> pending_;
  Column<Address, FrameId> addresses_;
  absl::flat_hash_map<std::pair<std::uintptr_t, std::uint64_t>, FrameId> numbers_;
};

}  // namespace profkit::perf_data
