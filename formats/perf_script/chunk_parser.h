#pragma once

#include <array>
#include <memory>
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

  // All that it takes to know the line again lies together. The text follows right behind.
  std::uint32_t number = 0;  ///< Within its KnownLines.
  std::string_view text;     ///< With its line end, if it is a whole line.
};

/// The stack lines that one parser has seen.
struct KnownLines {
  absl::flat_hash_map<std::size_t, StackLine*> by_hash;
  static constexpr int kRecentBits = 13;
  std::array<StackLine*, 1 << kRecentBits> recent{};  ///< By a glance at the line, which mostly spares the hash.
  std::pmr::monotonic_buffer_resource arena;
  std::size_t bytes = 0;
  std::uint32_t count = 0;

  /// By number, for the lines that say all about their frame. It belongs to the resolver, which is then spared the
  /// lines.
  alignas(64) Column<std::optional<FrameId>> frames;
};

struct ParsedSample {
  HeaderLine header;
  std::uint32_t line = 0;         ///< Within the chunk.
  std::uint32_t first_frame = 0;  ///< Its stack lines run from here to the next sample's, innermost first.
};

struct ParsedChunk {
  TextChunk text;
  std::vector<ParsedSample> samples;
  std::shared_ptr<KnownLines> known;
  Column<StackLine*> stack_lines;
  Column<std::uint32_t> stack_line_numbers;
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

  /// Fills in the rest of `chunk` from its text.
  void parse(ParsedChunk& chunk);

 private:
  enum class State { outside, after_header, in_stack, after_blank, after_unknown_line, in_side_record };

  struct Lookup {
    std::string_view text;
    StackLine** recent;
    StackLine* known;
    std::size_t hash;
  };

  void look_up_batch(std::string_view& text);
  void parse_line(const Lookup& lookup, ParsedChunk& chunk);
  void start_sample(const HeaderLine& header, ParsedChunk& chunk);
  void add_stack_line(StackLine* line, ParsedChunk& chunk);
  StackLine* find_or_parse(std::string_view text);

  Dialect dialect_;
  State state_ = State::outside;
  bool has_frame_from_header_ = false;
  std::shared_ptr<KnownLines> known_ = std::make_shared<KnownLines>();
  Column<Lookup> batch_;
  Column<Lookup*> misses_;
};

}  // namespace profkit::perf_script
