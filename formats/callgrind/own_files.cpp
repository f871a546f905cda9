#include "formats/callgrind/own_files.h"

#include "formats/common/defining_file.h"
#include "libanalysis/support/buckets.h"

namespace profkit::callgrind {

void move_to_defining_files(Profile& profile, const std::vector<FileUse>& uses) {
  if (uses.empty()) return;
  Symbols& symbols = profile.symbols;
  const Buckets uses_of(symbols.functions().size(), uses.size(), [&](std::size_t use) { return uses[use].first; });
  Column<FunctionId, FunctionId> replacement;
  std::vector<std::string_view> paths;
  for (const FunctionId id : symbols.functions().ids()) {
    Function function = symbols.functions()[id];
    paths.assign(1, symbols.file(id));
    for (const std::uint32_t use : uses_of[id]) {
      const std::string_view path = symbols.files[uses[use].second];
      if (!path.empty() && std::find(paths.begin(), paths.end(), path) == paths.end()) paths.push_back(path);
    }
    const bool is_in_doubt = paths.size() > 1 && function.file != FileId::none;
    if (is_in_doubt) function.file = symbols.files.intern(paths[defining_file(symbols.name(id), paths)]);
    replacement.push_back(is_in_doubt ? symbols.intern_function(function, symbols.details(id)) : id);
  }
  replace_functions(*profile.graph(), replacement);
}

void join_parts_in_headers(Profile& profile) {
  const Symbols& symbols = profile.symbols;
  const auto& functions = symbols.functions();
  const Buckets parts_of(symbols.strings.size(), functions.size(),
                         [&](std::size_t row) { return functions[static_cast<FunctionId>(row)].name; });
  Column<FunctionId, FunctionId> replacement;
  for (const FunctionId id : functions.ids()) replacement.push_back(id);
  std::vector<std::string_view> paths;
  for (const StringId name : symbols.strings.ids()) {
    const std::span<const std::uint32_t> parts = parts_of[name];
    if (parts.size() < 2 || symbols.strings[name] == kUnknownName) continue;
    paths.clear();
    for (const std::uint32_t part : parts) paths.push_back(symbols.file(static_cast<FunctionId>(part)));
    // Parts in two sources may be two functions.
    if (std::count_if(paths.begin(), paths.end(), std::not_fn(is_header)) > 1) continue;
    const auto whole = static_cast<FunctionId>(parts[defining_file(symbols.strings[name], paths)]);
    for (const std::uint32_t part : parts) replacement[static_cast<FunctionId>(part)] = whole;
  }
  replace_functions(*profile.graph(), replacement);
}

}  // namespace profkit::callgrind
