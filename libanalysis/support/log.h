#pragma once

#include <cstdint>
#include <string_view>

namespace profkit {

/// Receives what the user should know beside the result. This base class discards it all.
/// Calls may come from any thread, but never two of one kind at once.
class Log {
 public:
  virtual ~Log() = default;

  virtual void note(std::string_view /*message*/) {}
  virtual void warn(std::string_view /*message*/) {}
  /// `total` is 0 when the size of the job is not known.
  virtual void progress(std::string_view /*task*/, std::uint64_t /*bytes*/, std::uint64_t /*total*/) {}
  virtual void end_progress() {}

  static Log& silent() {
    static Log log;
    return log;
  }
};

}  // namespace profkit
