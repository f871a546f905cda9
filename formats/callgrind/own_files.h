#pragma once

#include <vector>

#include "libanalysis/model/profile.h"

namespace profkit::callgrind {

/// A file that a function has lines in.
using FileUse = std::pair<FunctionId, FileId>;

/// callgrind files a function under its first instruction, which may have been inlined. This moves it to the file
/// that defines it. `uses` are in the order of their addresses.
void move_to_defining_files(Profile& profile, const std::vector<FileUse>& uses);

/// cachegrind lists a function once for each file that it has lines in. This joins the parts from headers to the one
/// that defines it.
void join_parts_in_headers(Profile& profile);

}  // namespace profkit::callgrind
