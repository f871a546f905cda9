#include "apps/profkit/option.h"

#include <fmt/format.h>

#include <algorithm>

#include "libanalysis/support/error.h"
#include "libanalysis/support/text.h"

namespace profkit {

std::string Option::description() const {
  if (type == Type::number && default_number > 0) return fmt::format("{} (default: {})", help, default_number);
  if (type != Type::choice) return std::string(help);
  std::string text = fmt::format("{} (default)", words.front());
  for (std::size_t index = 1; index < words.size(); ++index)
    text.append(index + 1 < words.size() ? ", " : " or ").append(words[index]);
  return text;
}

std::size_t Option::parse(const std::optional<std::string>& value) const {
  if (!value) return default_number;
  if (type == Type::choice) return index_of_name(*value, words, fmt::format("--{}", name));
  if (const auto parsed = parse_integer<std::size_t>(*value)) return *parsed;
  throw Error(fmt::format("--{} takes a whole number, not '{}'", name, *value));
}

const Option* find_option(std::span<const Option> options, std::string_view name) {
  const auto found =
      std::find_if(options.begin(), options.end(), [&](const Option& option) { return option.name == name; });
  return found == options.end() ? nullptr : &*found;
}

}  // namespace profkit
