#pragma once

#include "formats/io/output.h"

namespace profkit {

/// A JSON string in ASCII, so that no control character reaches a terminal. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(std::string_view text);

/// The same without '<', so that it cannot end a script element.
std::string json_text_for_page(std::string_view text);

/// Writes an array of what `value_of` gives for each item: a number, or text that is JSON already.
template <typename Items, typename ValueOf>
Output& write_json_array(Output& out, const Items& items, ValueOf value_of) {
  out << '[';
  bool is_first = true;
  for (const auto& item : items) out << (std::exchange(is_first, false) ? "" : ",") << value_of(item);
  return out << ']';
}

}  // namespace profkit
