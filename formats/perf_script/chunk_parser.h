#pragma once

#include <memory_resource>
#include <vector>

#include "formats/io/lines.h"
#include "formats/perf_script/syntax.h"
#include "libanalysis/model/ids.h"
#include "libanalysis/support/text_map.h"

namespace profkit::perf_script {

/// Whether a file's headers are unmistakable (see parse_header), or bare or missing.
enum class Dialect { full_headers, bare_headers };

/// A distinct line of a stack. Few lines make up most of a file, so each is parsed once.
struct StackLine {
  FrameLine frame;
  SourceLine source;

  // The frame that it became last time, given this source line below it and this object around it.
  const StackLine* source_used = nullptr;
  ObjectId object_id{};
  FrameId frame_id{};
  bool is_resolved = false;
  bool is_plain = false;  ///< It is resolved, and depends on no other line.
  bool is_source = false;

  StackLine* next = nullptr;  ///< The line that followed it last time, which mostly follows again.
  std::string_view text;  ///< With its line end, if it is a whole line. It lies right behind, in the same cache line.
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
  std::vector<std::pair<std::uint32_t, std::string>> errors;  ///< Lines that are wrong, and why.
  bool ends_in_stack = false;                                 ///< No blank line closes the last sample's frames.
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

  /// Hashes and compares lines by their text.
  struct ByText {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return TextHash()(text); }
    std::size_t operator()(const StackLine* line) const { return TextHash()(line->text); }
    bool operator()(const StackLine* line, std::string_view text) const { return line->text == text; }
    bool operator()(const StackLine* a, const StackLine* b) const { return a == b; }
  };

  void parse_line(std::string_view line, ParsedChunk& chunk);
  void start_sample(const HeaderLine& header, ParsedChunk& chunk);
  void add_stack_line(StackLine* line, ParsedChunk& chunk);
  StackLine* find_or_parse(std::string_view text);

  Dialect dialect_;
  State state_ = State::outside;
  bool has_frame_from_header_ = false;
  StackLine* previous_ = nullptr;
  absl::flat_hash_set<StackLine*, ByText, ByText> known_;
  std::pmr::monotonic_buffer_resource arena_;
  std::size_t known_bytes_ = 0;
};

}  // namespace profkit::perf_script
