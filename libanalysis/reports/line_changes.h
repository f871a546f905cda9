#pragma once

#include "libanalysis/diff/diff.h"
#include "libanalysis/reports/lines.h"
#include "libanalysis/reports/page.h"

namespace profkit {

/// Functions line by line, on both sides of a comparison.
struct LineChanges {
  struct Function {
    DiffRow row;
    std::vector<ChangedLine> lines;
  };

  DiffReport::Total total;
  std::vector<Function> functions{};                 ///< The largest change first.
  std::map<std::string_view, SourceFile> sources{};  ///< Of the new side.
};

/// Of the functions that find_functions() gives on either side. One that was inlined stands for its callers.
LineChanges line_changes(const Comparison& comparison, const DiffReport& report, std::string_view function,
                         std::size_t limit);

/// With so many lines around those that have cost.
void print_line_changes(const LineChanges& changes, std::size_t context, Page& page);

}  // namespace profkit
