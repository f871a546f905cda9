#pragma once

#include <string_view>

namespace profkit::callgrind {

// What the format cannot say travels in comments, which other readers pass over.
inline constexpr std::string_view kUnitMark = "#unit ";              // then an event's name and its unit
inline constexpr std::string_view kDefaultMark = "#default-event ";  // then an event's name
inline constexpr std::string_view kNoCountsMark = "#call-counts-unknown";
inline constexpr std::string_view kAnyLevelMark = "#any-level";  // this function's recursion was not tracked
inline constexpr std::string_view kEstimatedNodeMark =
    "#estimated-inclusive";  // this function's whole cost is an estimate
// The next function to be named has an apostrophe in its name proper. Then the length of that.
inline constexpr std::string_view kNameLengthMark = "#name-length ";
inline constexpr std::string_view kEstimatedMark = "#estimated";  // the next cost line is an estimate

// These are `desc:` lines, which viewers show.
inline constexpr std::string_view kPassDescription = "Pass: ";
inline constexpr std::string_view kEstimateDescription = "Estimated: ";

inline constexpr std::string_view kCreator = "profkit";

}  // namespace profkit::callgrind
