#pragma once

#include <string>

#include "libanalysis/model/symbols.h"

namespace profkit {

/// The keys of a label: ours first, then other producers' for the same.
using LabelKeys = std::span<const std::string_view>;

inline constexpr std::string_view kProcessIdKeys[] = {kProcessLabel, "process_id", "process id", "process.pid",
                                                      "process"};
inline constexpr std::string_view kProcessNameKeys[] = {kCommandLabel, "process_name", "process name",
                                                        "process.executable.name", "process"};
inline constexpr std::string_view kThreadIdKeys[] = {kThreadLabel, "thread_id", "thread id",
                                                     "thread.id",  "threadId",  "thread"};
inline constexpr std::string_view kThreadNameKeys[] = {kCommandLabel, "thread_name", "thread name", "thread.name",
                                                       "threadName",  "thread_comm", "thread"};

/// Its text, or else its number.
std::string value_of(const Symbols& symbols, const Label& label);

/// Names the labels that the profile has instead, and how to record this one.
std::string missing_label_message(const Symbols& symbols, std::string_view key);

}  // namespace profkit
