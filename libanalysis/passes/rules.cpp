#include "libanalysis/passes/rules.h"

#include <fmt/format.h>

#include "libanalysis/support/error.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

/// Joins quoted and bare pieces as a shell does, but keeps backslashes, which regular expressions need.
std::string unquoted(std::string_view text, std::string_view origin) {
  if (!text.starts_with('\'') && !text.starts_with('"') && !contains(text, ",'")) return std::string(text);
  std::string value;
  while (!text.empty()) {
    const char c = text.front();
    text.remove_prefix(1);
    if (is_blank(c)) throw Error(fmt::format("{}: there is more than one option or value on this line", origin));
    if (c != '\'' && c != '"') {
      value += c;
    } else if (text.find(c) != std::string_view::npos) {
      value += take_until(text, c);
    } else {
      throw Error(fmt::format("{}: a quote is not closed", origin));
    }
  }
  return value;
}

/// A comment begins with a '#' that stands alone, since names hold it too: "{lambda()#1}".
std::string_view without_comment(std::string_view line) {
  if (line.starts_with('#')) return {};
  for (std::size_t from = 0;;) {
    const std::size_t comment = std::min(line.find(" # ", from), line.find("\t# ", from));
    const std::size_t quote = line.find_first_of("'\"", from);
    if (quote >= comment) return trim(line.substr(0, comment));
    const std::size_t closing = line.find(line[quote], quote + 1);
    if (closing == std::string_view::npos) return line;
    from = closing + 1;
  }
}

}  // namespace

std::vector<Setting> parse_rules(std::string_view text, std::string_view file_name) {
  std::vector<Setting> settings;
  for (std::size_t number = 1; !text.empty(); ++number) {
    std::string_view line = without_comment(trim(take_until(text, '\n')));
    if (line.empty()) continue;
    const std::string origin = fmt::format("{}:{}", file_name, number);
    take_prefix(line, "--");
    const std::size_t end = std::min(line.find_first_of(" \t="), line.size());
    const std::string_view value = trim(line.substr(std::min(end + 1, line.size())));
    if (!value.starts_with('\'') && !value.starts_with('"') && contains(value, " --")) {
      throw Error(fmt::format("{}: there is more than one option on this line", origin));
    }
    settings.push_back({std::string(line.substr(0, end)), unquoted(value, origin), origin});
  }
  return settings;
}

std::string rules_text(std::span<const Setting> settings) {
  std::string text;
  for (const Setting& setting : settings) {
    std::string value;
    for (const char c : setting.value) value += c == '\'' ? R"('"'"')" : std::string(1, c);
    const bool is_plain = value.empty() || shell_quoted(value) == value;
    text += setting.option + (value.empty() ? "" : " ") + (is_plain ? value : '\'' + value + '\'') + '\n';
  }
  return text;
}

}  // namespace profkit
