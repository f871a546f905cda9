#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace profkit::perf_script {

inline constexpr std::string_view kUnknown = "[unknown]";
inline constexpr std::string_view kNoCommand = ":-1";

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
};

/// A header that has a time, or ids and an event, and so cannot be taken for anything else.
std::optional<HeaderLine> parse_header(std::string_view line);

/// Any line as a header, for files whose headers have neither.
HeaderLine parse_bare_header(std::string_view line);

/// The part of a header that is its one frame, or nothing.
std::string_view frame_in_header(const HeaderLine& header);

std::optional<FrameLine> parse_frame(std::string_view line);
std::optional<SourceLine> parse_source_line(std::string_view line);

/// Comments, source code, registers and other lines that perf adds on request, and that carry no cost.
bool is_annotation(std::string_view line);

/// Whether a header belongs to a record that is no sample.
bool is_side_record(const HeaderLine& header);

}  // namespace profkit::perf_script
