#pragma once

#include "formats/requests/files.h"

namespace profkit {

/// Reads any bytes as a format, or as "rules", and takes what it gets through passes, reports and a writer. Errors are
/// fine. It aborts if a pass loses cost.
void exercise(const std::string& parser, std::string bytes);

}  // namespace profkit
