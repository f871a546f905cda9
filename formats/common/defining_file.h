#pragma once

#include <span>
#include <string_view>

namespace profkit {

/// Which of the files that a function has lines in defines it, going by the paths and by its name. The others were
/// inlined into it. The first is that of its first instruction, which wins unless another is likelier.
std::size_t defining_file(std::string_view function, std::span<const std::string_view> files);

/// Whether it is a file that others include, by its ending or its folder.
bool is_header(std::string_view path);

}  // namespace profkit
