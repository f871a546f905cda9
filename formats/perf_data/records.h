#pragma once

#include <functional>

#include "formats/io/input.h"
#include "formats/perf_data/header.h"

namespace profkit::perf_data {

using TakeRecord = std::function<void(const perf_event_header& head, std::string_view body)>;

/// Fills `header`, and gives `take` the kernel's records in the order of their times.
void read_records(Input& input, Header& header, const TakeRecord& take);

}  // namespace profkit::perf_data
