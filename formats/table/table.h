#pragma once

#include "formats/common/format.h"

namespace profkit {

/// All formats, those that are surest to recognise first.
std::span<const Format> formats();

/// Throws if there is no format of this name.
const Format& format_named(std::string_view name);

/// The format that a file name's ending stands for, or null.
const Format* format_for_path(std::string_view path);

/// Recognises the format by content, or throws.
const Format& detect_format(Input& input);

}  // namespace profkit
