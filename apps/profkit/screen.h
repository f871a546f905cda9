#pragma once

#include "apps/profkit/command.h"
#include "apps/profkit/print/terminal.h"
#include "formats/files.h"
#include "formats/io/output.h"

namespace profkit {

enum class Style { text, json, csv };

inline constexpr Option kStyleOption{"format", "STYLE", "text (default), json or csv"};

inline Style style_of(const Arguments& arguments) { return arguments.choice<Style>("format", {"text", "json", "csv"}); }

/// Where a report goes: to -o, or to standard output, which may be a terminal.
struct Screen {
  explicit Screen(const Arguments& arguments) : Screen(arguments.value("output").value_or("-")) {}
  explicit Screen(const std::string& path)
      : out(open_output(path)),
        width(path == "-" ? terminal_width() : 0),
        has_colours(path == "-" && terminal_has_colours()) {}

  /// Returns the exit status.
  int finish() {
    out.commit();
    return 0;
  }

  Output out;
  std::size_t width;  ///< 0 if lines may have any length.
  bool has_colours;
};

}  // namespace profkit
