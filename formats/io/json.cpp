#include "formats/io/json.h"

#include <nlohmann/json.hpp>

namespace profkit {

std::string json_text(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

std::string json_text_for_page(std::string_view text) {
  std::string safe;
  for (const char c : json_text(text)) safe += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return safe;
}

}  // namespace profkit
