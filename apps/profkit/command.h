#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/profkit/option.h"
#include "libanalysis/passes/rules.h"
#include "libanalysis/support/log.h"

namespace profkit {

/// A parsed command line.
struct Arguments {
  std::vector<Option> known;
  std::vector<std::string> inputs;
  std::vector<Setting> options;
  std::vector<Setting> passes;
  Log& log;
  std::vector<std::string> foreign{};  ///< For a command that runs a program, the unknown words before "--".

  bool has(std::string_view option) const { return value(option).has_value(); }
  /// The last value that was given.
  std::optional<std::string> value(std::string_view option) const;
  std::vector<std::string> values(std::string_view option) const;
  /// The value of a number, or the place of a choice.
  std::size_t number(std::string_view option) const;

  /// For an enum whose constants are in the order of the option's words.
  template <typename Enum>
  Enum choice(std::string_view option) const {
    return static_cast<Enum>(number(option));
  }
};

struct Command {
  std::string_view name;
  std::string_view operands;
  std::string_view summary;
  std::string_view examples;
  std::vector<Option> options;
  int (*run)(const Arguments& arguments);
  bool reads_profiles = true;
  bool runs_program = false;  ///< Its inputs are the words after "--".
};

Command record_command();
Command fold_command();
Command convert_command();
Command top_command();
Command view_command();
Command info_command();
Command tree_command();
Command callers_command();
Command annotate_command();
Command diff_command();
Command trend_command();
Command merge_command();
Command import_command();
Command list_command();
Command remove_command();
Command sql_command();
Command presets_command();
Command generate_command();

std::vector<Command> commands();

}  // namespace profkit
