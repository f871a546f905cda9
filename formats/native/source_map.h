#pragma once

#include <span>
#include <vector>

#include "formats/native/binary.h"
#include "libanalysis/model/ids.h"
#include "libanalysis/model/intern_table.h"

namespace profkit {

/// The functions, inlined calls and lines at some addresses of a binary, each listed once.
struct SourceMap {
  static constexpr std::uint32_t kNone = ~0U;

  struct Function {
    StringId name{};  ///< Demangled. In stripped code it is the function's address, and none if even that is unknown.
    StringId linkage_name{};
    StringId file{};
    std::uint32_t first_line = 0;
  };
  struct Line {
    StringId file{};
    std::uint32_t number = 0;
  };
  /// One place where a function was inlined.
  struct Call {
    std::uint32_t outer = kNone;  ///< Unless it is right in the function of its addresses.
    std::uint32_t function = 0;
    Line line{};
  };
  struct Place {
    std::uint32_t function = 0;
    std::uint32_t call = kNone;  ///< The innermost.
    Line line{};
  };

  InternTable<std::string_view, StringId> strings{};
  std::vector<Function> functions;
  std::vector<Call> calls;    ///< Outer ones first.
  std::vector<Place> places;  ///< For each address.
};

/// The binary has a file. The addresses are sorted, and as linked.
SourceMap map_source(Binary& binary, std::span<const std::uint64_t> addresses, bool reads_debug_info);

}  // namespace profkit
