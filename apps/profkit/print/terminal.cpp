#include "apps/profkit/print/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "libanalysis/support/text.h"

namespace profkit {
namespace {

std::size_t width_of(int descriptor) {
  constexpr std::size_t kUsualWidth = 120;
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : kUsualWidth;
}

}  // namespace

std::size_t terminal_width() { return width_of(STDOUT_FILENO); }

std::string coloured(std::string_view text, Colour colour) {
  constexpr int kCodes[] = {0, 31, 32, 2, 1};
  return colour == Colour::none ? std::string(text)
                                : fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<int>(colour)], text);
}

bool terminal_has_colours() {
  const auto variable = [](const char* name) {
    return std::string_view(std::getenv(name) != nullptr ? std::getenv(name) : "");
  };
  return terminal_width() > 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

TerminalLog::~TerminalLog() { TerminalLog::end_progress(); }

void TerminalLog::write(std::string_view kind, std::string_view message) {
  const std::lock_guard lock(mutex_);
  end_progress();
  std::fputs(fmt::format("profkit: {}: {}\n", kind, printable(message)).c_str(), stderr);
}

void TerminalLog::progress(std::string_view task, std::uint64_t bytes, std::uint64_t total) {
  const std::lock_guard lock(mutex_);
  if (Clock::now() < next_progress_) return;
  next_progress_ = Clock::now() + std::chrono::milliseconds(100);
  const std::size_t width = width_of(STDERR_FILENO);
  if (width == 0) return;
  const std::string done = total > 0 ? fmt::format("{}%", bytes * 100 / total) : fmt::format("{} MB", bytes >> 20);
  std::fputs(fmt::format("\r{}\x1b[K", cut_to_width(done + ' ' + printable(task), width - 1)).c_str(), stderr);
  shows_progress_ = true;
}

void TerminalLog::end_progress() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(shows_progress_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace profkit
