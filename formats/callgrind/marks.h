#pragma once

#include <string_view>

#include "libanalysis/model/graph.h"

namespace profkit::callgrind {

// What the format cannot say travels in comments, which other readers pass over.
inline constexpr std::string_view kUnitMark = "#unit ";              // then an event's name and its unit
inline constexpr std::string_view kDefaultMark = "#default-event ";  // then an event's name
inline constexpr std::string_view kNoCountsMark = "#call-counts-unknown";
inline constexpr std::string_view kAnyLevelMark = "#any-level";  // this function's recursion was not tracked

// Then this function's row of Profile::ranges.
inline constexpr std::string_view kRangesMark = "#ranges";
// Then what valgrind called this function, before its binary gave it a name.
inline constexpr std::string_view kRecordedNameMark = "#recorded-as ";

// The next function to be named has an apostrophe in its name proper. Then the length of that.
inline constexpr std::string_view kNameLengthMark = "#name-length ";
// The next function to be named stands for one place where it was inlined. Then Node::inline_site.
inline constexpr std::string_view kInlinedMark = "#inlined ";
inline constexpr std::string_view kEstimatedMark = "#estimated";    // the next cost line is an estimate
inline constexpr std::string_view kDividedMark = "#divided";        // only its share within its function is
inline constexpr std::string_view kMayBeMoreMark = "#may-be-more";  // the next arc may not be all of its kind

struct NodeMark {
  std::string_view text;
  bool Node::*flag;
};

// These follow the name of a function.
inline constexpr NodeMark kNodeMarks[] = {{"#estimated-inclusive", &Node::is_estimated},
                                          {"#may-call-more", &Node::may_call_more},
                                          {"#may-have-more-callers", &Node::may_have_more_callers},
                                          {"#may-be-root", &Node::may_be_root},
                                          {"#guessed-lines", &Node::has_guessed_lines}};

// These are `desc:` lines, which viewers show.
inline constexpr std::string_view kPassDescription = "Pass: ";
inline constexpr std::string_view kEstimateDescription = "Estimated: ";

inline constexpr std::string_view kCreator = "profkit";

}  // namespace profkit::callgrind
