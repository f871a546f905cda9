#pragma once

#include "libanalysis/attribution/junction.h"
#include "tests/support/context_tree.h"

namespace profkit {

/// The cost that an estimate puts on the wrong function, and on the wrong pair of caller and callee.
struct EstimateError {
  double self = 0;
  double arcs = 0;
  double arc_count = 1;  ///< Over the true number.
};

NodeSet nodes_of(const ContextTree& run, const FunctionSet& functions);

EstimateError hiding_error(const ContextTree& run, const FunctionSet& hidden, const Estimator& estimator);

/// Of `--focus`. The other cuts keep the same part of the graph or the rest, and so have the same error.
EstimateError focus_error(const ContextTree& run, FunctionId function, const Estimator& estimator);

/// The Estimator of other tools.
std::vector<Share> share_in_proportion(const Junction& junction);

}  // namespace profkit
