#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "libanalysis/model/symbols.h"

namespace profkit {

/// A script's own code, in place of a pattern or of a rule for names.
struct Callback {
  std::function<bool(const FunctionView&)> accepts{};
  std::function<std::string(const FunctionView&)> new_name{};
};

/// An option and its value, from the command line, from rules or from a script.
struct Setting {
  std::string option;  ///< Without the dashes.
  std::string value{};
  std::string origin{};                        ///< "FILE:LINE", if it is from a file.
  std::shared_ptr<const Callback> callback{};  ///< The value then only names it.
  bool is_alternative = false;  ///< It adds to what the option before it matches, even for --focus and --root-at.

  bool operator==(const Setting&) const = default;
};

/// The one option that is no pass and yet may stand in rules. It is for diff alone.
inline constexpr std::string_view kGateOption = "fail-above";

/// Rules are options as on the command line, one on each line. The dashes and quotes may be left out.
std::vector<Setting> parse_rules(std::string_view text, std::string_view file_name);

/// The reverse.
std::string rules_text(std::span<const Setting> settings);

/// Built-in rules that hide some well-known code.
struct Preset {
  std::string_view name;
  std::string_view summary;
  std::string rules;
  /// For a preset whose rules match in any profile: a regular expression for a function that only its own profiles
  /// have.
  std::string_view sign{};
};

std::span<const Preset> presets();

/// Throws if there is none of this name.
const Preset& preset_named(std::string_view name);

}  // namespace profkit
