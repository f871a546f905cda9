#pragma once

#include "apps/profkit/screen.h"

namespace profkit {

/// An Annotation, with so many lines around those that have cost.
void print_source(const Result& result, std::size_t context, Screen& screen);

/// A Disassembly, with each source line above its instructions.
void print_instructions(const Result& result, Screen& screen);

}  // namespace profkit
