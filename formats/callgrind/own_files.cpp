#include "formats/callgrind/own_files.h"

#include "formats/common/defining_file.h"
#include "libanalysis/support/buckets.h"

namespace profkit::callgrind {

void move_to_defining_files(Profile& profile, const std::vector<FileUse>& uses) {
  if (uses.empty()) return;
  Symbols& symbols = profile.symbols;
  const Buckets uses_of(symbols.functions().size(), uses.size(), [&](std::size_t use) { return uses[use].first; });
  Column<FunctionId, FunctionId> replacement;
  DefiningFiles defining(symbols);
  std::vector<FileId> files;
  for (const FunctionId id : symbols.functions().ids()) {
    Function function = symbols.functions()[id];
    files.assign(1, function.file);
    for (const std::uint32_t use : uses_of[id]) {
      if (uses[use].second != FileId::none) files.push_back(uses[use].second);
    }
    if (function.file != FileId::none) function.file = files[defining.choose(symbols.name(id), files)];
    replacement.push_back(function.file == files.front() ? id : symbols.intern_function(function, symbols.details(id)));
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
  DefiningFiles defining(symbols);
  std::vector<FileId> files;
  for (const StringId name : symbols.strings.ids()) {
    const std::span<const std::uint32_t> parts = parts_of[name];
    if (parts.size() < 2 || symbols.strings[name] == kUnknownName) continue;
    files.clear();
    for (const std::uint32_t part : parts) files.push_back(functions[static_cast<FunctionId>(part)].file);
    // Parts in two sources may be two functions.
    if (std::count_if(files.begin(), files.end(), [&](FileId file) { return !defining.is_header(file); }) > 1) continue;
    const auto whole = static_cast<FunctionId>(parts[defining.choose(symbols.strings[name], files)]);
    for (const std::uint32_t part : parts) replacement[static_cast<FunctionId>(part)] = whole;
  }
  replace_functions(*profile.graph(), replacement);
}

}  // namespace profkit::callgrind
