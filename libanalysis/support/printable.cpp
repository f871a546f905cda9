#include "libanalysis/support/printable.h"

#include <fmt/format.h>

#include <algorithm>
#include <clocale>
#include <cwchar>

namespace profkit {
namespace {

struct Character {
  std::size_t bytes = 1;
  int width = -1;  ///< Negative if it cannot be printed.
};

Character first_character(std::string_view text) {
  if (text.front() >= ' ' && text.front() <= '~') return {1, 1};
  // Names are taken as UTF-8 whatever the user's locale, so that output does not depend on it.
  static const auto utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const auto previous = uselocale(utf8);
  std::mbstate_t state{};
  wchar_t code = 0;
  const std::size_t bytes = std::mbrtowc(&code, text.data(), text.size(), &state);
  const Character character = bytes == 0 || bytes > text.size() ? Character{} : Character{bytes, wcwidth(code)};
  uselocale(previous);
  return character;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto [bytes, width] = first_character(text);
    for (const char byte : text.substr(0, bytes)) {
      if (width < 0) {
        result += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
      } else {
        result += byte;
      }
    }
    text.remove_prefix(bytes);
  }
  return result;
}

std::size_t display_width(std::string_view text) {
  std::size_t total = 0;
  while (!text.empty()) {
    const auto [bytes, width] = first_character(text);
    total += static_cast<std::size_t>(std::max(width, 0));
    text.remove_prefix(bytes);
  }
  return total;
}

std::string cut_to_width(std::string_view text, std::size_t width) {
  constexpr std::string_view kDots = "...";
  if (display_width(text) <= width) return std::string(text);
  std::size_t end = 0;
  for (std::size_t used = kDots.size(); end < text.size();) {
    const Character next = first_character(text.substr(end));
    used += static_cast<std::size_t>(std::max(next.width, 0));
    if (used > width) break;
    end += next.bytes;
  }
  return std::string(text.substr(0, end)).append(kDots);
}

}  // namespace profkit
