#include "apps/profkit/command.h"

#include <algorithm>

namespace profkit {

std::vector<Command> commands() {
  return {fold_command(),    record_command(),   view_command(),    top_command(),    tree_command(),
          callers_command(), annotate_command(), diff_command(),    trend_command(),  convert_command(),
          merge_command(),   info_command(),     sql_command(),     import_command(), list_command(),
          remove_command(),  presets_command(),  generate_command()};
}

std::optional<std::string> Arguments::value(std::string_view option) const {
  const auto last =
      std::find_if(options.rbegin(), options.rend(), [&](const Setting& s) { return s.option == option; });
  return last == options.rend() ? std::nullopt : std::optional(last->value);
}

std::vector<std::string> Arguments::values(std::string_view option) const {
  std::vector<std::string> all;
  for (const Setting& setting : options) {
    if (setting.option == option) all.push_back(setting.value);
  }
  return all;
}

std::size_t Arguments::number(std::string_view option) const {
  return find_option(known, option)->parse(value(option));
}

}  // namespace profkit
