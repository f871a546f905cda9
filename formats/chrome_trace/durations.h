#pragma once

#include "formats/common/stack_collector.h"

namespace profkit::chrome_trace {

/// An event that lasts. Times are in nanoseconds.
struct Span {
  std::int64_t start = 0, end = 0;
  FrameId frame{};
  LabelSetId labels{};
};

/// Charges each moment to the spans that cover it, the latest begun innermost. They are of one thread.
void add_spans(std::vector<Span> spans, StackCollector& collector);

}  // namespace profkit::chrome_trace
