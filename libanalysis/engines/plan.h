#pragma once

#include <limits>
#include <variant>

#include "libanalysis/attribution/graph_filter.h"
#include "libanalysis/model/symbols.h"

namespace profkit {

/// Takes functions out of every stack. Their cost goes to the nearest caller that stays.
struct Splice {
  FunctionSet hidden;
  /// The functions that stay lose their lines in these files, to lines of their own. It may be shorter than the table.
  FileSet hidden_files{};
};

/// The same for the frames that were inlined into their callers.
struct SpliceInlined {
  FunctionSet spared{};  ///< It may be shorter than the table.

  bool hides(FunctionId function) const { return row_of(function) >= spared.size() || !spared[function]; }
};

/// Puts other functions in the place of some.
struct Relabel {
  Column<FunctionId, FunctionId> replacement;
  bool joins_calls = false;  ///< Whether a replacement that then calls itself becomes one frame.
};

/// Ends every stack at its outermost marked function.
struct FoldBelow {
  FunctionSet marked;
};

/// Keeps some stacks and drops the cost of the others.
struct Select {
  using Keep = KeptStacks;  ///< Any but `up_to`, which is FoldBelow.

  FunctionSet marked;
  Keep keep = Keep::through;
};

struct SelectLabels {
  Column<bool, LabelSetId> kept;
};

/// Keeps the samples from `start` up to but not including `end`, in nanoseconds on the recorder's clock.
struct SelectTime {
  std::int64_t start = std::numeric_limits<std::int64_t>::min();
  std::int64_t end = std::numeric_limits<std::int64_t>::max();
};

/// Makes one frame of a function that calls itself.
struct FoldRecursion {
  bool through_others = false;  ///< Also if it does so through other functions, which then go.
};

/// Attaches cut-off stacks to complete ones.
struct Stitch {};

/// Takes a cost from the self costs around every call.
struct SubtractOverhead {
  std::size_t column = 0;
  double in_callee = 0;
  double in_caller = 0;
  double above_caller = 0;    ///< In the caller's own callers.
  double slowdown_share = 0;  ///< Of what is then left in the `slowed` functions.
  FunctionSet slowed{};
};

/// What a pass wants done, in terms of symbols alone. An engine carries it out.
using Plan = std::variant<Splice, SpliceInlined, Relabel, FoldBelow, Select, SelectLabels, SelectTime, FoldRecursion,
                          Stitch, SubtractOverhead>;

}  // namespace profkit
