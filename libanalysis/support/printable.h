#pragma once

#include <string>
#include <string_view>

namespace profkit {

/// `text` with control characters and bytes that are not UTF-8 spelled as \xNN.
std::string printable(std::string_view text);

/// The number of columns that printable text fills.
std::size_t display_width(std::string_view text);

/// Printable text, with its end replaced by dots if it is wider than `width`.
std::string cut_to_width(std::string_view text, std::size_t width);

}  // namespace profkit
