#pragma once

#include <functional>

#include "formats/common/stack_collector.h"
#include "formats/io/json_document.h"

namespace profkit::chrome_trace {

/// In nanoseconds, and small enough to add and subtract.
std::int64_t time_of(Json microseconds);
/// Ids are numbers, but some tools write texts.
std::string id_text(Json id);

/// A trace's own `samples` and `stackFrames`, as from Hermes. A sample lasts until the next of its thread.
void add_samples(Json trace, const std::function<LabelSetId(Json sample)>& thread_of, StackCollector& collector);

}  // namespace profkit::chrome_trace
