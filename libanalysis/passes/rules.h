#pragma once

#include <span>
#include <string>
#include <vector>

namespace profkit {

/// An option and its value, from the command line or from rules.
struct Setting {
  std::string option;  ///< Without the dashes.
  std::string value{};
  std::string origin{};  ///< "FILE:LINE", if it is from a file.
};

/// The one option that is no pass and yet may stand in rules. It is for diff alone.
inline constexpr std::string_view kGateOption = "fail-above";

/// Rules are options as on the command line, one on each line. The dashes and quotes may be left out.
std::vector<Setting> parse_rules(std::string_view text, std::string_view file_name);

/// Built-in rules that hide some well-known code.
struct Preset {
  std::string_view name;
  std::string_view summary;
  std::string rules;
};

std::span<const Preset> presets();

/// Throws if there is none of this name.
const Preset& preset_named(std::string_view name);

}  // namespace profkit
