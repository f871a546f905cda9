#pragma once

#include <functional>

#include "formats/io/input.h"
#include "libanalysis/support/text.h"

namespace profkit {

/// Whole lines of text. The last one ends in '\n' too, so a parser needs no other check for the end.
struct TextChunk {
  Column<char> bytes;
  bool lacks_last_newline = false;  ///< The file ends here, in a line whose '\n' was added.

  std::string_view text() const { return {bytes.begin(), bytes.size()}; }
};

/// Throws if the text's lines end in CR alone.
void require_line_feeds(Input& input);

struct ChunkOptions {
  /// Given whole lines, returns how many of their bytes form whole records. Without it, a record is a line.
  std::function<std::size_t(std::string_view lines)> record_end{};
  bool has_lines = true;  ///< If not, `record_end` gets all bytes, and a chunk can end anywhere.
  std::size_t size = 1 << 20;
};

/// Cuts text into chunks of whole records.
class ChunkReader {
 public:
  static constexpr std::size_t kLongestRecord = std::size_t{256} << 20;

  explicit ChunkReader(Input& input, ChunkOptions options = {});

  /// Returns false at the end of the input.
  bool next(TextChunk& chunk);

 private:
  Input& input_;
  ChunkOptions options_;
  Column<char> carried_;
};

/// Calls `take` with the number and text of each line that is not blank, without the blanks at its end.
void for_each_line(Input& input, const std::function<void(std::uint64_t, std::string_view)>& take);

/// Reports an error in a line as damage there, unless it names its place already. Only for a `catch` block.
void report_bad_line(Input& input, std::uint64_t number, std::string_view line, const Error& error);

/// As for_each_line(), but an error from `take` becomes damage at its line. Returns the number of the last line.
/// `take_quickly` first gets all the chunk's remaining text. It may take a usual line from that, and says if it did.
template <typename Take, typename TakeQuickly>
std::uint64_t for_each_record(Input& input, Take take, TakeQuickly take_quickly) {
  ChunkReader chunks(input, {.size = 1 << 17});  // small enough to stay in the cache
  std::uint64_t number = 0;
  for (TextChunk chunk; chunks.next(chunk);) {
    for (std::string_view text = chunk.text(); !text.empty();) {
      ++number;
      const char* const start = text.data();
      try {
        if (take_quickly(text)) continue;
        if (const std::string_view line = trim_back(take_until(text, '\n')); !line.empty()) take(number, line);
      } catch (const Error& error) {
        text = {start, chunk.bytes.end()};
        report_bad_line(input, number, take_until(text, '\n'), error);
      }
    }
  }
  return number;
}

template <typename Take>
std::uint64_t for_each_record(Input& input, Take take) {
  return for_each_record(input, take, [](std::string_view& /*text*/) { return false; });
}

/// Counts lines of one kind that a reader passes over, for a single warning.
class SkippedLines {
 public:
  void add(std::uint64_t line, std::string_view text);
  /// Adds those of a later chunk, whose first line follows `lines_before`.
  void add(const SkippedLines& later, std::uint64_t lines_before);
  void warn(const Input& input, std::string_view what) const;

 private:
  std::size_t count_ = 0;
  std::uint64_t first_line_ = 0;
  std::string first_text_;
};

}  // namespace profkit
