#pragma once

// Names for people with little room. The terminal, the pictures and the pages all shorten them here.

#include <string>
#include <string_view>
#include <vector>

namespace profkit {

/// "std::sort" for "void std::sort<int*>(int*, int*)": no return type, template arguments, parameters or tags.
std::string bare_name(std::string_view name);

/// Whether it has template arguments other than in its parameters.
bool is_template_instance(std::string_view name);

/// Ever shorter printable spellings, from the bare name down to its last part: "app::Cache::get", "Cache::get", "get".
/// Of a long path only the last few parts are offered.
std::vector<std::string> short_names(std::string_view name);

/// The most telling printable spelling of at most `width` columns. It loses template arguments first, then the rest of
/// its signature, then its outer scopes.
std::string fitted_name(std::string_view name, std::size_t width);

}  // namespace profkit
