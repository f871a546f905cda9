#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/native/symbolizer.h"

namespace profkit {

/// The code that a process compiled while it ran, from the file jit-PID.dump that it wrote for perf. An address can
/// hold one function after another, so each gets numbers of its own: the offsets of its code in this file.
class JitDump {
 public:
  /// A file that is missing or damaged has no code, or only that before the damage.
  explicit JitDump(const std::string& path);

  bool is_empty() const { return pieces_.empty(); }
  /// When the file was begun, on its own clock.
  std::uint64_t start_time() const { return start_time_; }

  /// Of the code that was at an address then.
  std::optional<std::uint64_t> offset_at(std::uint64_t address, std::uint64_t time) const;

  Locations locate(std::span<const std::uint64_t> offsets) const;

 private:
  struct Line {
    std::uint64_t distance;  ///< From the start of the code.
    StringId file;
    std::uint32_t number;
  };
  struct Function {
    std::uint64_t offset;
    StringId name;
    std::vector<Line> lines;
  };
  /// A function's stay at one address.
  struct Piece {
    std::uint64_t start, end, time, offset;
    std::uint64_t reach = 0;  ///< The highest end of this and all earlier pieces.
  };
  class Reader;

  std::uint64_t start_time_ = 0;
  InternTable<std::string_view, StringId> strings_;
  std::vector<Function> functions_;  // by offset
  std::vector<Piece> pieces_;        // by start
};

}  // namespace profkit
