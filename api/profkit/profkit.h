#pragma once

// The whole C++ library. docs/library.md is its manual. Bad input or usage throws profkit::Error.

#include "formats/native/symbolizer.h"        // symbolize
#include "formats/native/unwinder.h"          // unwind
#include "formats/requests/files.h"           // load, merge, save
#include "formats/requests/rules_file.h"      // expand_rules
#include "formats/requests/runner.h"          // Request, Runner, Result
#include "formats/store/query.h"              // import_profiles, list_profiles, remove_profiles, Query
#include "libanalysis/attribution/expand.h"   // expanded
#include "libanalysis/attribution/explain.h"  // explain
#include "libanalysis/diff/diff_profile.h"    // signed_profile, side_by_side
#include "libanalysis/diff/gate.h"            // Comparison, Gate
#include "libanalysis/model/builder.h"        // ProfileBuilder
#include "libanalysis/model/sum.h"            // ProfileSum
#include "libanalysis/passes/catalog.h"       // parse_passes
#include "libanalysis/passes/passes.h"        // run_passes, Selector, hide and the other passes
#include "libanalysis/reports/tables.h"       // top, overview, group_costs, group_arcs, and the same as plain tables
