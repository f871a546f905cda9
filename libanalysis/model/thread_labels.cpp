#include "libanalysis/model/thread_labels.h"

#include <fmt/format.h>

#include <set>

#include "libanalysis/support/text.h"

namespace profkit {

std::string value_of(const Symbols& symbols, const Label& label) {
  return label.text != StringId::none ? std::string(symbols.strings[label.text]) : std::to_string(label.number);
}

std::string missing_label_message(const Symbols& symbols, std::string_view key) {
  std::set<std::string> keys;
  for (const LabelSet labels : symbols.label_sets) {
    for (const Label& label : labels) keys.emplace(symbols.strings[label.key]);
  }
  std::string message = fmt::format("the profile has no label '{}'", key);
  if (!keys.empty()) message += ", only " + join({keys.begin(), keys.end()}, ", ");
  if (key == kProcessLabel) message += "; perf prints it with `perf script -F +pid`";
  if (key == kThreadLabel) message += "; callgrind records it with --separate-threads=yes";
  return message;
}

}  // namespace profkit
