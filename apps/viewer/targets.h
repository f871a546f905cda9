#pragma once

#include "formats/requests/result.h"

// What a click on the page stands for in a pass.
namespace profkit::viewer {

/// A function, or all of an object or file.
struct Target {
  GroupBy kind = GroupBy::function;
  std::optional<FunctionView> function{};
  std::string path{};  ///< In place of the function: the object or file, as the page has it.
};

/// The values of a pass that pick the target in this profile.
std::vector<std::string> patterns_for(const Target& target, const Profile& profile);
/// The same for every run, in each of which it may have another name or path.
std::vector<std::string> patterns_for(const Target& target, const Comparison& comparison);

/// The function's own name and place in the first new run. Throws if it is not there.
FunctionView on_new_side(const FunctionView& function, const Comparison& comparison);

}  // namespace profkit::viewer
