#pragma once

#include "libanalysis/passes/rules.h"
#include "libanalysis/passes/selector.h"

namespace profkit {

/// What neighbouring options of one pass mean.
enum class Repeated {
  in_order,  ///< Each is a pass of its own.
  united,    ///< They make a single pass that takes what any of them matches.
};

/// A pass as a command-line option.
struct PassOption {
  std::string_view name;
  std::string_view value_name;  ///< Empty if it takes no value.
  std::string_view help;
  Repeated repeated = Repeated::in_order;
  Pass (*from_value)(std::string_view value) = nullptr;
  // Or else:
  Selector (*select)(std::string_view value) = nullptr;
  Pass (*from_selector)(const Selector& selector) = nullptr;
  /// The words that its value is a comma-separated list of, if they are few.
  std::vector<std::string_view> (*choices)() = nullptr;
};

std::span<const PassOption> pass_options();

/// Those that match a function of the profile.
std::vector<Preset> presets_for(const Profile& profile);

/// The passes that these options ask for, in their order.
std::vector<Pass> parse_passes(const std::vector<Setting>& settings);

}  // namespace profkit
