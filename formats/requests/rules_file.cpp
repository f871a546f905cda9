#include "formats/requests/rules_file.h"

#include <fmt/format.h>

#include <filesystem>

#include "formats/io/lines.h"

namespace profkit {

std::vector<Setting> expand_rules(const std::vector<Setting>& settings) {
  constexpr std::size_t kMostFiles = 100;
  constexpr std::size_t kLargest = 16 << 20;
  std::vector<Setting> expanded;
  std::vector<Setting> pending(settings.rbegin(), settings.rend());
  for (std::size_t files = 0; !pending.empty();) {
    Setting setting = std::move(pending.back());
    pending.pop_back();
    if (setting.option != kRulesOption) {
      expanded.push_back(std::move(setting));
      continue;
    }
    Input input = Input::open(setting.value);
    if (++files > kMostFiles) input.fail(0, "the rules files include one another without end");
    require_line_feeds(input);
    Column<char> text;
    if (input.read(text, kLargest) == kLargest) input.fail(0, fmt::format("it is larger than {} MB", kLargest >> 20));
    std::vector<Setting> rules = parse_rules({text.begin(), text.size()}, input.name());
    for (Setting& rule : rules) {
      if (rule.option == kRulesOption) rule.value = std::filesystem::path(setting.value).parent_path() / rule.value;
    }
    pending.insert(pending.end(), rules.rbegin(), rules.rend());
  }
  return expanded;
}

}  // namespace profkit
