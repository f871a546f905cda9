#pragma once

#include <charconv>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "libanalysis/support/column.h"
#include "libanalysis/support/log.h"

namespace profkit {

/// Buffered bytes on their way to a file, to standard output or to a string.
/// A file appears under its name only when commit() succeeds.
class Output {
 public:
  /// "-" is standard output. An ending of .gz, .zst or .xz, or else `default_ending`, picks a compression.
  static Output open(const std::string& path, std::string_view default_ending = "", Log& log = Log::silent());
  /// `ending` picks a compression in the same way.
  static Output to_string(std::string& text, std::string_view ending = "");

  /// Deletes the file that is being written, if any. Safe to call from a signal handler.
  static void remove_unfinished_file();

  Output(Output&& other) noexcept;
  ~Output();

  Output& operator<<(std::string_view text) {
    if (text.size() > room()) return write_long(text);
    next_ = std::copy(text.begin(), text.end(), next_);
    return *this;
  }
  Output& operator<<(char c) {
    if (room() == 0) flush();
    *next_++ = c;
    return *this;
  }
  template <std::integral Integer>
  Output& operator<<(Integer number) {
    return write_number<10>(number);
  }
  Output& hex(std::uint64_t number) { return write_number<16>(number); }

  void commit();

  class Sink;
  class Pump;

 private:
  explicit Output(std::unique_ptr<Sink> sink);

  std::size_t room() const { return static_cast<std::size_t>(buffer_.end() - next_); }
  void flush();
  Output& write_long(std::string_view text);

  template <int kBase, typename Integer>
  Output& write_number(Integer number) {
    constexpr std::size_t kLongestNumber = 20;
    if (room() < kLongestNumber) flush();
    next_ = std::to_chars(next_, next_ + kLongestNumber, number, kBase).ptr;
    return *this;
  }

  Column<char> buffer_;
  std::unique_ptr<Pump> pump_;
  char* next_;
};

}  // namespace profkit
