#pragma once

#include "formats/common/format.h"

namespace profkit::db {

bool sniff(std::string_view head);
/// Whether it is a profkit database, and not just SQLite.
bool is_ours(std::string_view head);
Profile read(Input& input, const ReadOptions& options);
void write(const Subject& subject, Output& output, const WriteOptions& options);

}  // namespace profkit::db
