#include "libanalysis/model/event_name.h"

#include "libanalysis/support/text.h"

namespace profkit {
namespace {

bool are_modifiers(std::string_view text) { return text.find_first_not_of("ukhIGHpPSDWebR") == std::string_view::npos; }

}  // namespace

EventName::EventName(std::string_view name) : event(name) {
  const std::size_t open = name.find('/');
  const std::size_t close = name.rfind('/');
  if (open != close) {
    std::string_view after = name.substr(close + 1);
    take_prefix(after, ":");
    if (!are_modifiers(after)) return;
    unit = name.substr(0, open);
    event = name.substr(open + 1, close - open - 1);
    modifiers = after;
  }
  const std::size_t colon = event.rfind(':');
  if (colon == std::string_view::npos || !are_modifiers(event.substr(colon + 1))) return;
  modifiers.insert(0, event.substr(colon + 1));
  event = event.substr(0, colon);
}

bool EventName::is_of_one_core_kind() const {
  // Intel's cpu_core, cpu_atom and cpu_lowpower; armv8_cortex_a53 and the like; apple_icestorm_pmu.
  return unit.starts_with("cpu_") || unit.starts_with("armv") || unit.starts_with("apple_");
}

std::string EventName::on_all_cores() const { return std::string(event) + (modifiers.empty() ? "" : ":") + modifiers; }

std::string EventName::scope() const {
  std::string letters;
  for (const char letter : std::string_view("ukG")) {
    if (modifiers.find(letter) != std::string::npos) letters += letter;
  }
  return letters == "uk" ? "" : letters;
}

}  // namespace profkit
