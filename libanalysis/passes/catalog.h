#pragma once

#include "libanalysis/passes/rules.h"
#include "libanalysis/passes/selector.h"

namespace profkit {

/// A pass as a command-line option.
struct PassOption {
  std::string_view name;
  std::string_view value_name;  ///< Empty if it takes no value.
  std::string_view help;
  Pass (*from_value)(std::string_view value) = nullptr;
  // Or else:
  Selector (*select)(std::string_view value) = nullptr;
  Pass (*from_selector)(const Selector& selector) = nullptr;
};

std::span<const PassOption> pass_options();

/// The passes that these options ask for, in their order. Neighbouring options of one pass make a single pass that
/// takes what any of them matches, except that each --focus narrows further.
std::vector<Pass> parse_passes(const std::vector<Setting>& settings);

}  // namespace profkit
