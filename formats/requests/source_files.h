#pragma once

#include "formats/requests/request.h"
#include "libanalysis/reports/line_changes.h"

namespace profkit {

/// Looks for a file at its remapped path, at the path itself, and by ever shorter ends of it in each source folder.
SourceFile read_source_file(std::string_view recorded, std::size_t last_line, const view::Lines& wanted);

/// Gives the lines their text. One that only the base has gets none from a file that `new_side` has too.
void add_source_text(std::vector<Cause>& causes, const Profile& new_side, const SourcePlaces& places);
void add_source_text(LineChanges& changes, const Profile& new_side, const view::Lines& wanted);

/// The files that these lines are in.
std::map<FileId, SourceFile> read_source_files(const Symbols& symbols, const std::vector<LineCost>& lines,
                                               const view::Lines& wanted);

}  // namespace profkit
