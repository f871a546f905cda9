#pragma once

#include "formats/common/format.h"

namespace profkit::chrome_trace {

bool sniff(std::string_view head);
Profile read(Input& input, const ReadOptions& options);

}  // namespace profkit::chrome_trace
