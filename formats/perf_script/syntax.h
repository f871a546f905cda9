#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace profkit::perf_script {

inline constexpr std::string_view kNoCommand = ":-1";
/// Our own command and id for a sample without a thread. Other readers take no negative ids.
inline constexpr std::string_view kNoThread = ":0";
/// Begins a source line of our own, which other readers then take for a comment and not for a frame.
inline constexpr std::string_view kSourceMark = "#@";

/// The line that begins a sample. perf can leave out any field, and does not say which it printed.
struct HeaderLine {
  std::string_view command;
  std::optional<std::int64_t> process, thread, cpu;
  std::optional<std::int64_t> time;  ///< Nanoseconds.
  std::optional<std::int64_t> period;
  std::string_view event;
  std::string_view rest;  ///< A tracepoint's text, or the only frame.
};

struct FrameLine {
  std::uint64_t address = 0;
  std::string_view symbol;
  std::string_view object;
  bool inlined = false;
};

/// What `-F +srcline` prints below a frame.
struct SourceLine {
  std::string_view file;
  std::uint32_t line = 0;
  bool inlined = false;
  bool is_ours = false;              ///< Then its paths are spelled as in a URL.
  std::string_view function_file{};  ///< Only ours say.
};

/// A header that has a time, or ids and an event, and so cannot be taken for anything else.
std::optional<HeaderLine> parse_header(std::string_view line);

/// Any line as a header, for files whose headers have neither.
HeaderLine parse_bare_header(std::string_view line);

/// Without the registers, instruction bytes, physical address and page sizes that perf prints last in a sample.
std::string_view without_last_fields(std::string_view text);

/// The part of a header that is its one frame, or nothing.
std::string_view frame_in_header(const HeaderLine& header);

std::optional<FrameLine> parse_frame(std::string_view line);
std::optional<SourceLine> parse_source_line(std::string_view line);

/// Below a stack, the last fields take the place of the blank line.
bool has_only_last_fields(std::string_view line);

/// Comments, source code and other lines that perf adds on request, and that carry no cost.
bool is_annotation(std::string_view line);

/// Whether a header belongs to a record that is no sample.
bool is_side_record(const HeaderLine& header);

}  // namespace profkit::perf_script
