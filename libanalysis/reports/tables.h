#pragma once

#include "libanalysis/attribution/explain.h"
#include "libanalysis/reports/call_tree.h"
#include "libanalysis/reports/callers.h"
#include "libanalysis/reports/change_tables.h"
#include "libanalysis/reports/data_table.h"
#include "libanalysis/reports/instructions.h"
#include "libanalysis/reports/lines.h"
#include "libanalysis/reports/overview.h"
#include "libanalysis/reports/top.h"

// The fields of every report. Their texts belong to the arguments, and to the profiles behind those.
namespace profkit {

DataTable top_table(const TopReport& report);
DataFields top_fields(const TopReport& report);
DataFields overview_fields(const Profile& profile, const Overview& facts);

DataFields explanation_fields(const Profile& profile, const Explanation& explanation);

DataTable tree_table(const Profile& profile, const CallTree& tree);
DataTable neighbours_table(const Profile& profile, const std::vector<Neighbourhood>& functions);
DataTable instructions_table(const Profile& profile, const Disassembly& disassembly);
DataTable lines_table(const Profile& profile, const Annotation& annotation);

/// Every pair of a caller and a callee, the dearest first.
DataTable calls_table(const Profile& profile, const std::string& metric = "");

/// Every sample: its time, innermost function, labels and costs. Throws for a graph.
DataTable samples_table(const Profile& profile);

}  // namespace profkit
