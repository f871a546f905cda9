#pragma once

#include "formats/native/jit_dump.h"
#include "formats/native/unwinder.h"

namespace profkit {

/// A binary, and where its names come from.
struct Code : Binary {
  enum class Kind {
    file,
    run_time,  ///< Listed in perf-PID.map.
    jit_dump,
    kernel,
    module,
    named,  ///< One function that the kernel made, such as a BPF program. The path is its name.
    label,  ///< No code, but a remark among the frames. The path is its text.
  };

  Code(std::string path, std::string build_id, std::string root, Origin origin = {}, Kind own_kind = Kind::file)
      : Binary(std::move(path), std::move(build_id), std::move(root), std::move(origin)), kind(own_kind) {}

  /// Where this offset was first mapped, in any process.
  const AddressSpace::Region* first_region_with(std::uint64_t offset) const {
    for (const AddressSpace::Region& region : first_regions) {
      if (offset - region.file_offset < region.end - region.start) return &region;
    }
    return nullptr;
  }

  Kind kind;
  AddressKind address_kind = AddressKind::offset;
  std::vector<AddressSpace::Region> first_regions;
  std::optional<JitDump> dump;
};

}  // namespace profkit
