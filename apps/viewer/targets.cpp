#include "apps/viewer/targets.h"

#include "libanalysis/passes/patterns.h"
#include "libanalysis/support/printable.h"

namespace profkit::viewer {
namespace {

std::string_view path_of(const FunctionView& function, GroupBy kind) {
  return kind == GroupBy::object ? function.object : function.file;
}

bool is_in(const Target& target, const FunctionView& function) {
  if (!target.function) return printable(or_unknown(path_of(function, target.kind))) == target.path;
  const FunctionView& own = *target.function;
  if (target.kind != GroupBy::function) return path_of(function, target.kind) == path_of(own, target.kind);
  return std::tie(function.name, function.object, function.file) == std::tie(own.name, own.object, own.file);
}

std::string path_pattern(const Symbols& symbols, std::string_view path, GroupBy kind) {
  return kind == GroupBy::object ? object_pattern(symbols, path) : file_pattern(symbols, path);
}

/// The functions of one run whose matched rows are in the target.
std::vector<FunctionView> members_of(const Target& target, const Comparison& comparison, std::size_t run) {
  const Profile& profile = *comparison.runs()[run].profile;
  const Matching& matching = comparison.matching();
  const FunctionSet used = profile.used_functions();
  std::vector<FunctionView> members;
  for (const FunctionId id : used.ids()) {
    if (!used[id]) continue;
    const Matching::Row& row = matching.rows[row_of(matching.groups[run].of[id])];
    if (is_in(target, {row.name, row.object, row.file})) members.push_back(profile.symbols.view(id));
  }
  return members;
}

}  // namespace

std::vector<std::string> patterns_for(const Target& target, const Profile& profile) {
  const Symbols& symbols = profile.symbols;
  for (const FunctionId id : symbols.functions().ids()) {
    const FunctionView function = symbols.view(id);
    if (!is_in(target, function)) continue;
    if (target.kind == GroupBy::function) return {function_pattern(symbols, function)};
    return {path_pattern(symbols, path_of(function, target.kind), target.kind)};
  }
  // A header can have lines, and no function of its own.
  if (target.kind == GroupBy::file && !target.function) return {file_pattern(symbols, target.path)};
  throw Error("this profile does not have it");
}

std::vector<std::string> patterns_for(const Target& target, const Comparison& comparison) {
  std::set<std::string_view> names;
  std::set<std::string> globs;
  for (std::size_t run = 0; run < comparison.runs().size(); ++run) {
    std::set<std::string_view> paths;
    for (const FunctionView& member : members_of(target, comparison, run)) {
      names.insert(member.name);
      if (target.kind != GroupBy::function) paths.insert(path_of(member, target.kind));
    }
    for (const std::string_view path : paths)
      globs.insert(path_pattern(comparison.runs()[run].profile->symbols, path, target.kind));
  }
  if (names.empty()) throw Error("neither side has it");
  if (target.kind == GroupBy::function) return {names_pattern(names)};
  return {globs.begin(), globs.end()};
}

FunctionView on_new_side(const FunctionView& function, const Comparison& comparison) {
  const std::vector<Run>& runs = comparison.runs();
  const auto first_new = std::find_if(runs.begin(), runs.end(), [](const Run& run) { return run.is_new; });
  const std::vector<FunctionView> members =
      members_of({.function = function}, comparison, static_cast<std::size_t>(first_new - runs.begin()));
  if (members.empty()) throw Error("the new side does not have this function");
  return members.front();
}

}  // namespace profkit::viewer
