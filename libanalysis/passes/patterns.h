#pragma once

// The values for passes that pick just one thing. Each is the shortest of a few spellings that does so.

#include <set>
#include <string>

#include "libanalysis/model/symbols.h"

namespace profkit {

/// As --hide-function takes it.
std::string function_pattern(const Symbols& symbols, const FunctionView& function);
/// For all functions with one of these names.
std::string names_pattern(const std::set<std::string_view>& names);
/// As --hide takes it.
std::string object_pattern(const Symbols& symbols, std::string_view path);
/// As --hide-file takes it.
std::string file_pattern(const Symbols& symbols, std::string_view path);
/// As --thread, --process and --label take it: the id if there is one. Empty for what has neither id nor name.
std::string label_pattern(std::optional<std::int64_t> id, std::string_view name);

/// A regular expression for what someone searches for, in any case. That is the text itself if a name holds it.
std::string search_pattern(std::string_view text, std::span<const std::string_view> names);

}  // namespace profkit
