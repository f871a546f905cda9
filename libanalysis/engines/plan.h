#pragma once

#include <variant>

#include "libanalysis/model/symbols.h"

namespace profkit {

/// Takes functions out of every stack. Their cost goes to the nearest caller that stays.
struct Splice {
  FunctionSet hidden;
};

/// What a pass wants done, in terms of symbols alone. An engine carries it out.
using Plan = std::variant<Splice>;

}  // namespace profkit
