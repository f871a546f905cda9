#pragma once

#include <span>
#include <string>
#include <vector>

#include "libanalysis/passes/selector.h"

namespace profkit {

/// A pass as a command-line option.
struct PassOption {
  std::string_view name;
  std::string_view value_name;  ///< Empty if it takes no value.
  std::string_view help;
  Selector (*select)(std::string_view value) = nullptr;
  Pass (*make)(const Selector& selector) = nullptr;
};

std::span<const PassOption> pass_options();

struct Setting {
  std::string option;  ///< Without the dashes.
  std::string value{};
};

/// The passes that these options ask for, in their order.
std::vector<Pass> parse_passes(const std::vector<Setting>& settings);

}  // namespace profkit
