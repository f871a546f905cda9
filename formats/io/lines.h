#pragma once

#include <functional>

#include "formats/io/input.h"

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

/// The same, but an error from `take` becomes damage at its line.
void for_each_record(Input& input, const std::function<void(std::uint64_t, std::string_view)>& take);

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
