#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "libanalysis/passes/catalog.h"

namespace profkit {

struct Option {
  std::string_view name;
  std::string_view value_name;  ///< Empty if it takes no value.
  std::string_view help;
  char letter = 0;
  bool takes_many = false;  ///< All words up to the next option.
};

/// A parsed command line.
struct Arguments {
  std::vector<std::string> inputs;
  std::vector<Setting> options;
  std::vector<Pass> passes;
  Log& log;

  bool has(std::string_view option) const { return value(option).has_value(); }
  /// The last value that was given.
  std::optional<std::string> value(std::string_view option) const;
  std::vector<std::string> values(std::string_view option) const;
  Arguments with_inputs(std::span<const std::string> others) const {
    return {{others.begin(), others.end()}, options, passes, log};
  }
  std::string metric() const { return value("metric").value_or(""); }
  std::size_t number(std::string_view option, std::size_t otherwise) const;
  /// The option's value as an enum whose constants have these names. The first is the default.
  template <typename Enum>
  Enum choice(std::string_view option, std::span<const std::string_view> names) const {
    return static_cast<Enum>(index_in(option, names));
  }

  template <typename Enum>
  Enum choice(std::string_view option, std::initializer_list<std::string_view> names) const {
    return static_cast<Enum>(index_in(option, names));
  }

 private:
  std::size_t index_in(std::string_view option, std::span<const std::string_view> names) const;
};

struct Command {
  std::string_view name;
  std::string_view operands;
  std::string_view summary;
  std::string_view examples;
  std::vector<Option> options;
  int (*run)(const Arguments& arguments);
  bool reads_profiles = true;
};

Command fold_command();
Command convert_command();
Command top_command();
Command info_command();
Command tree_command();
Command callers_command();
Command annotate_command();
Command diff_command();
Command merge_command();
Command import_command();
Command list_command();
Command remove_command();
Command sql_command();
Command presets_command();
Command generate_command();

std::vector<Command> commands();

}  // namespace profkit
