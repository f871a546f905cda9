#pragma once

#include "formats/common/format.h"

namespace profkit::speedscope {

bool sniff(std::string_view head);
Profile read(Input& input, const ReadOptions& options);
void write(const Subject& subject, Output& out, const WriteOptions& options);

}  // namespace profkit::speedscope
