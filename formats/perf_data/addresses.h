#pragma once

#include "formats/format.h"
#include "formats/perf_data/machine.h"

namespace profkit::perf_data {

/// Numbers the distinct addresses in stacks, and names them all at the end. Until then a number stands in for a frame.
class Addresses {
 public:
  /// `code` is null if it is unknown. A return address is named after the byte before it, which is in the call.
  FrameId intern(Code* code, std::uint64_t offset, bool is_return);

  /// Puts real frames into the stacks of `profile`. Returns the new id of each stack.
  Column<StackId, StackId> resolve(Profile& profile, const Kernel& kernel, const ReadOptions& options,
                                   const Input& input) const;

 private:
  struct Address {
    Code* code;
    std::uint64_t offset;
    bool is_return;

    std::uint64_t within_instruction() const { return offset - (is_return ? 1 : 0); }
  };
  struct Group;

  std::vector<Group> groups() const;

  Column<Address, FrameId> addresses_;
  absl::flat_hash_map<std::pair<std::uintptr_t, std::uint64_t>, FrameId> numbers_;
};

}  // namespace profkit::perf_data
