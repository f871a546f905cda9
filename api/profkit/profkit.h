#pragma once

// The whole C++ library. docs/library.md is its manual. Bad input or usage throws profkit::Error.

#include "formats/db/query.h"               // import_profiles, list_profiles, remove_profiles, Query
#include "formats/files.h"                  // load, merge, save
#include "formats/lazy_profile.h"           // LazyProfile
#include "formats/native/symbolizer.h"      // symbolize
#include "formats/native/unwinder.h"        // unwind
#include "formats/rules_file.h"             // expand_rules
#include "libanalysis/diff/diff_profile.h"  // signed_profile, side_by_side_profile
#include "libanalysis/diff/gate.h"          // Comparison, Gate
#include "libanalysis/engines/expand.h"     // expanded
#include "libanalysis/model/builder.h"      // ProfileBuilder
#include "libanalysis/model/sum.h"          // ProfileSum
#include "libanalysis/passes/catalog.h"     // parse_passes
#include "libanalysis/passes/passes.h"      // run_passes, Selector, hide and the other passes
#include "libanalysis/reports/explain.h"    // explain
#include "libanalysis/reports/tables.h"     // top, overview, group_costs, group_arcs, and the same as plain tables
