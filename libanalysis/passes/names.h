#pragma once

#include <string>
#include <string_view>

// Rewrites of a single function name.
namespace profkit {

/// Without what compilers and linkers number, hash or append, and so change from build to build.
std::string normalized_name(std::string_view name);

/// "std::vector<int>::at" as "std::vector<>::at".
std::string without_template_arguments(std::string_view name);

/// The name itself unless it is mangled by the C++ ABI, which Rust's legacy scheme uses too.
std::string demangled(std::string_view name);

}  // namespace profkit
