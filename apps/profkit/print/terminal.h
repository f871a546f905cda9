#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

#include "libanalysis/reports/page.h"
#include "libanalysis/support/log.h"
#include "libanalysis/support/printable.h"

namespace profkit {

/// The width of the terminal on standard output, or 0 if that is none.
std::size_t terminal_width();

std::string coloured(std::string_view text, Colour colour);

/// Whether standard output is a terminal whose user has not turned colours off.
bool terminal_has_colours();

/// Writes to standard error. Progress shows only on a terminal, and only once a job has taken a while.
class TerminalLog : public Log {
 public:
  ~TerminalLog() override;

  void note(std::string_view message) override { write("note", message); }
  void warn(std::string_view message) override { write("warning", message); }
  void error(std::string_view message) { write("error", message); }
  void progress(std::string_view task, std::uint64_t bytes, std::uint64_t total) override;
  void end_progress() override;

 private:
  using Clock = std::chrono::steady_clock;

  void write(std::string_view kind, std::string_view message);

  std::recursive_mutex mutex_;
  Clock::time_point next_progress_ = Clock::now() + std::chrono::milliseconds(500);
  bool shows_progress_ = false;
};

}  // namespace profkit
