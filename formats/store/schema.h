#pragma once

#include "formats/io/input.h"
#include "formats/store/sqlite.h"

namespace profkit::db {

inline constexpr std::int64_t kApplicationId = 0x70726f66;  // "prof"
inline constexpr std::int64_t kFormatVersion = 3;

std::int64_t version_of(const Connection& connection);

void create_schema(const Connection& connection);

/// Gives an older database today's columns and views. The new columns are null.
void upgrade_schema(const Connection& connection);

/// Throws unless the database is ours, in a version that we know. Returns false if it is still blank.
bool check_schema(const Connection& connection);

/// Opens a database for reading, in one transaction, so that an import at the same time does not show in part.
Connection open_for_reading(Input& input);

}  // namespace profkit::db
