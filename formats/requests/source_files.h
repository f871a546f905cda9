#pragma once

#include "formats/requests/request.h"
#include "libanalysis/reports/lines.h"

namespace profkit {

/// Looks for the files that these lines are in: at the remapped path, at the path itself, and by ever shorter ends of
/// it in each source folder.
std::map<FileId, SourceFile> read_source_files(const Symbols& symbols, const std::vector<LineCost>& lines,
                                               const view::Lines& wanted);

}  // namespace profkit
