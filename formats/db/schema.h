#pragma once

#include "formats/db/sqlite.h"
#include "formats/io/input.h"

namespace profkit::db {

inline constexpr std::int64_t kApplicationId = 0x70726f66;  // "prof"
inline constexpr std::int64_t kFormatVersion = 2;

/// The tables whose rows belong to a profile.
inline constexpr std::string_view kProfileTables[] = {
    "note_rows",  "metric_rows", "text_rows", "mapping_rows", "function_rows",   "label_rows", "frame_rows",
    "stack_rows", "sample_rows", "node_rows", "graph_rows",   "function_totals", "call_totals"};

enum class TextKind { string, object, file };
enum class GraphRowKind { self, arc, jump };

void create_schema(const Connection& connection);

/// Brings an older database up to date, before it is written to. For reading, columns that it lacks count as empty.
void upgrade_schema(const Connection& connection);

/// Throws unless the database is ours, in a version that we know. Returns false if it is still blank.
bool check_schema(const Connection& connection);

/// Opens a database for reading, in one transaction, so that an import at the same time does not show in part.
Connection open_for_reading(Input& input);

}  // namespace profkit::db
