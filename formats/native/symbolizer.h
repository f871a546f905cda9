#pragma once

#include <span>
#include <vector>

#include "formats/common/binary_index.h"
#include "formats/native/binary.h"
#include "libanalysis/model/ids.h"
#include "libanalysis/model/intern_table.h"

namespace profkit {

/// What is at some addresses of a binary.
struct Locations {
  struct Frame {
    StringId name{};  ///< Demangled. In stripped code it is the function's address, and none if even that is unknown.
    StringId linkage_name{};
    StringId file{};
    std::uint32_t first_line = 0;
    StringId line_file{};
    std::uint32_t line = 0;
  };

  Locations() { strings.intern({}); }

  /// The function at the address with this index, and then those that were inlined into it.
  std::span<const Frame> frames_at(std::size_t index) const {
    return {frames.data() + starts[index], frames.data() + starts[index + 1]};
  }
  void end_address() { starts.push_back(frames.size()); }

  InternTable<std::string_view, StringId> strings;
  std::vector<Frame> frames;
  std::vector<std::size_t> starts{0};
  std::string problem;  ///< Why there are no names, if so.
};

/// The addresses are sorted. By default they count from the start of the file.
Locations symbolize(Binary& binary, std::span<const std::uint64_t> recorded, bool reads_debug_info = true,
                    AddressKind kind = AddressKind::offset);

/// For code that was compiled at run time, from a list of "START SIZE NAME" such as /tmp/perf-PID.map.
Locations symbolize_run_time_code(const std::string& map_path, std::span<const std::uint64_t> addresses);

struct Kernel {
  std::string build_id;
  std::string anchor;  ///< A symbol whose address is known, since each boot moves the kernel.
  std::uint64_t anchor_address = 0;
  std::string root;
  System system{};
};

/// From kallsyms. Modules move on their own, so they need the list from the same boot.
Locations symbolize_kernel(const Kernel& kernel, std::span<const std::uint64_t> addresses, bool is_module);

}  // namespace profkit
