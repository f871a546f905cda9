#pragma once

#include <string>

namespace profkit {

/// The value at a JSON pointer such as "/functions/0/name", as compact JSON. Throws unless `text` is valid and has it.
std::string json_at(const std::string& text, const char* pointer = "");

}  // namespace profkit
