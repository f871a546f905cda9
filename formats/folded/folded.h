#pragma once

#include "formats/common/format.h"

namespace profkit::folded {

inline bool is_comment(std::string_view text) { return text.starts_with('#') || text.starts_with("//"); }

bool sniff(std::string_view head);
Profile read(Input& input, const ReadOptions& options);
void write(const Subject& subject, Output& output, const WriteOptions& options);

}  // namespace profkit::folded
