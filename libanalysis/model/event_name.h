#pragma once

#include <string>
#include <string_view>

namespace profkit {

/// The parts of the name of a perf event: "cycles:u", "cpu_core/cycles/u" or "cpu_core/cycles:u/".
struct EventName {
  explicit EventName(std::string_view name);

  /// Whether it is counted on only one kind of core, on a processor that may have several.
  bool is_of_one_core_kind() const;
  /// The name of the same event on all cores.
  std::string on_all_cores() const;
  /// Those of its modifiers that say which code is counted, such as "u". The others change only the precision.
  std::string scope() const;

  std::string_view unit;  ///< The part of the machine that counts it.
  std::string_view event;
  std::string modifiers;
};

}  // namespace profkit
