#pragma once

#include "formats/format.h"

namespace profkit::perf_script {

bool sniff(std::string_view head);
Profile read(Input& input, const ReadOptions& options);
void write(const Profile& profile, Output& output, const WriteOptions& options);

}  // namespace profkit::perf_script
