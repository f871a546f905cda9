#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory_resource>
#include <vector>

#include "formats/io/lines.h"
#include "formats/perf_script/syntax.h"
#include "libanalysis/model/ids.h"

namespace profkit::perf_script {

/// Whether a file's headers are unmistakable (see parse_header), or bare or missing.
enum class Dialect { full_headers, bare_headers };

/// A distinct line of a stack. Few lines make up most of a file, so each is parsed once.
struct StackLine {
  std::string_view text;      ///< With its line end, if it is a whole line.
  StackLine* next = nullptr;  ///< The line that followed it last time, which nearly always follows again.

  // The frame that it became last time, given this source line below it and this object around it.
  FrameId frame_id{};
  ObjectId object_id{};
  const StackLine* source_used = nullptr;
  bool is_resolved = false;
  bool is_plain = false;  ///< It is resolved, and depends on no other line.

  bool is_source = false;
  FrameLine frame;
  SourceLine source;
};

struct ParsedSample {
  HeaderLine header;
  std::uint32_t line = 0;         ///< Within the chunk.
  std::uint32_t first_frame = 0;  ///< Its stack lines run from here to the next sample's, innermost first.
};

struct ParsedChunk {
  TextChunk text;
  std::vector<ParsedSample> samples;
  Column<StackLine*> stack_lines;
  std::uint32_t line_count = 0;
  SkippedLines skipped;
  std::string error;           ///< What is wrong with line `line_count`, if anything.
  bool ends_in_stack = false;  ///< No blank line closes the last sample's frames.
};

/// How many bytes of `lines` lie before the last sample's start.
std::size_t before_last_sample(std::string_view lines, Dialect dialect);

/// Splits chunks into samples. It touches nothing shared, so each thread can have one.
class ChunkParser {
 public:
  explicit ChunkParser(Dialect dialect) : dialect_(dialect) {}

  /// Fills in the rest of `chunk` from its text. The result is valid until the next call.
  void parse(ParsedChunk& chunk);

 private:
  enum class State { outside, after_header, in_stack, after_blank, after_unknown_line, in_side_record };

  void parse_line(std::string_view line, ParsedChunk& chunk);
  void start_sample(const HeaderLine& header, ParsedChunk& chunk);
  void add_stack_line(StackLine* line, ParsedChunk& chunk);
  StackLine* find_or_parse(std::string_view text);

  Dialect dialect_;
  State state_ = State::outside;
  bool has_frame_from_header_ = false;
  StackLine* previous_ = nullptr;
  absl::flat_hash_map<std::string_view, StackLine*> known_;
  std::pmr::monotonic_buffer_resource lines_;
  std::pmr::monotonic_buffer_resource texts_;
  std::size_t known_bytes_ = 0;
};

}  // namespace profkit::perf_script
