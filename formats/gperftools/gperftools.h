#pragma once

#include "formats/common/format.h"

namespace profkit::gperftools {

bool sniff(std::string_view head);
Profile read(Input& input, const ReadOptions& options);

}  // namespace profkit::gperftools
