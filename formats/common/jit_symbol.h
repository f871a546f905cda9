#pragma once

#include <string_view>

#include "formats/common/stack_collector.h"

namespace profkit {

/// "/srv/jit-31714.dump"
bool is_jit_dump(std::string_view path);

/// Whether perf's name for an object stands for code that was compiled at run time.
bool is_run_time_code(std::string_view object);

/// Takes apart what V8, Python and .NET call a piece of compiled code, so that all tiers of a function become one.
/// Nothing if it is not spelled in one of their ways.
std::optional<FrameText> read_jit_symbol(std::string_view symbol);

}  // namespace profkit
