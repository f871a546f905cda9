#pragma once

#include "apps/profkit/print/data.h"
#include "apps/profkit/print/terminal.h"
#include "apps/profkit/requests.h"
#include "formats/io/codec.h"

namespace profkit {

enum class Style { text, json, csv, markdown };
inline constexpr std::string_view kStyleNames[] = {"text", "json", "csv", "markdown"};

/// For a command that has the styles up to this one.
inline Option style_option(Style last = Style::csv) {
  return Option::choice("format", "STYLE", std::span(kStyleNames).first(row_of(last) + 1));
}

/// The output's name, as far as it may suggest a style: without an ending of compression, and not against --format.
inline std::string suggestive_path(const Arguments& arguments) {
  if (arguments.has("format")) return {};
  return std::string(without_compression_ending(arguments.value("output").value_or("")));
}

/// --format, and else what the name of the output suggests.
inline Style style_by_ending(const Arguments& arguments) {
  const std::string path = suggestive_path(arguments);
  if (path.ends_with(".json") && !path.ends_with(".speedscope.json")) return Style::json;
  if (path.ends_with(".csv")) return Style::csv;
  if (path.ends_with(".md")) return Style::markdown;
  return arguments.choice<Style>("format");
}

/// Where a report goes: to -o, or to standard output, which may be a terminal.
struct Screen {
  explicit Screen(const Arguments& arguments) : Screen(arguments.value("output").value_or("-")) {}
  explicit Screen(const std::string& path)
      : out(open_output(path)),
        width(path == "-" ? terminal_width() : 0),
        has_colours(path == "-" && terminal_has_colours()) {}

  Output out;
  std::size_t width;  ///< 0 if lines may have any length.
  bool has_colours;
};

/// Prints a result as data, or else by `print_text(screen)`. Returns the exit status.
template <typename PrintText>
int print_result(const Result& result, Style style, const Arguments& arguments, PrintText print_text) {
  Screen screen(arguments);
  if (style == Style::json) {
    print_json(data_of(result), screen.out);
  } else if (style == Style::csv) {
    print_csv(data_of(result), screen.out);
  } else {
    print_text(screen);
  }
  screen.out.commit();
  return 0;
}

template <typename PrintText>
int print_result(const Result& result, const Arguments& arguments, PrintText print_text) {
  return print_result(result, arguments.choice<Style>("format"), arguments, print_text);
}

}  // namespace profkit
