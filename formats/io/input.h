#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "libanalysis/support/column.h"
#include "libanalysis/support/log.h"

namespace profkit {

struct InputOptions {
  bool allow_partial = false;  ///< Warn about a cut-off or damaged file and use what it has, instead of refusing it.
  Log* log = &Log::silent();
};

/// The most that a reader holds in memory before it can build the profile.
inline constexpr std::size_t kLargestDocument = 800'000'000;

/// The plain bytes of a file, a pipe or a string, whatever its compression or text encoding.
class Input {
 public:
  /// "-" is standard input.
  static Input open(const std::string& path, const InputOptions& options = {});
  static Input from_bytes(std::string name, std::string bytes, const InputOptions& options = {});

  Input(Input&& other) noexcept;
  ~Input();

  const std::string& name() const { return name_; }

  /// Where it can be found in the file system. Empty for bytes in memory.
  const std::string& path() const { return path_; }
  /// Whether the name is that of a regular file that holds these very bytes.
  bool is_plain_file() const { return is_plain_file_; }

  /// The next `count` bytes, or all that are left, without consuming them.
  std::string_view peek(std::size_t count);

  /// Appends up to `count` bytes to `buffer`. Returns how many, which is less only at the end.
  std::size_t read(Column<char>& buffer, std::size_t count);

  /// All that is left, for formats that cannot be streamed. Fails past a limit.
  Column<char> read_all();

  /// Messages name the file, and the line unless it is 0.
  [[noreturn]] void fail(std::uint64_t line, std::string_view cause) const;
  void warn(std::uint64_t line, std::string_view message) const;
  /// Fails, or warns if partial files are allowed.
  void report_cut_off(std::uint64_t line, std::string_view evidence);
  /// For compressed data. Reading fails at once, but leaves the warning to this, since it may run on another thread.
  void report_early_end();
  /// The same for a line that the reader can pass over. Only the first few give a warning.
  void report_damage(std::uint64_t line, std::string_view cause);
  /// Whether either was reported.
  bool is_partial() const { return was_cut_off_ || damaged_lines_ > 0; }

  class Layer;

 private:
  Input(std::string name, std::unique_ptr<Layer> source, const InputOptions& options);

  template <typename Step>
  auto guarded(Step step);

  std::string name_, path_;
  std::unique_ptr<Layer> top_;
  InputOptions options_;
  bool was_cut_off_ = false;
  std::size_t damaged_lines_ = 0;
  bool is_plain_file_ = false;
};

}  // namespace profkit
