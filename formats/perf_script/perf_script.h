#pragma once

#include "formats/common/format.h"

namespace profkit::perf_script {

bool sniff(std::string_view head);
Profile read(Input& input, const ReadOptions& options);
void write(const Subject& subject, Output& output, const WriteOptions& options);

}  // namespace profkit::perf_script
