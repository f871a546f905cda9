#pragma once

#include "formats/io/input.h"
#include "libanalysis/model/profile.h"

namespace profkit {

struct FlatRow {
  FunctionId function{};
  Cost self = 0;
  std::optional<std::int64_t> calls{};
};

/// The graph for a list of self costs: `[cut off]` calls every function, and no inclusive cost is known.
/// `remedy` says how to record callers too.
Graph flat_graph(const std::vector<FlatRow>& rows, Symbols& symbols, const Input& input, std::string_view remedy);

}  // namespace profkit
