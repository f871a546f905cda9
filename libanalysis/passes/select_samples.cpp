#include <fmt/core.h>

#include <cmath>
#include <set>

#include "libanalysis/passes/passes.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr Detail kWithLabels{.positions = false, .times = false};

struct Wanted {
  std::string key;
  std::string glob;
};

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

void mark_matches(const Wanted& wanted, const PassInput& input, Column<bool, LabelSetId>& kept) {
  const Symbols& symbols = input.symbols;
  std::set<std::string> values;
  bool has_match = false;
  for (const LabelSetId id : symbols.label_sets.ids()) {
    for (const Label& label : symbols.label_sets[id]) {
      if (symbols.strings[label.key] != wanted.key) continue;
      const std::string& value = *values
                                      .insert(label.text != StringId::none ? std::string(symbols.strings[label.text])
                                                                           : std::to_string(label.number))
                                      .first;
      if (matches_glob(wanted.glob, value)) kept[id] = has_match = true;
    }
  }
  if (values.empty()) throw Error(missing_label_message(symbols, wanted.key));
  if (!has_match) input.log.warn(no_match_message(wanted.key, wanted.glob, {values.begin(), values.end()}));
}

/// `key` names the label for a value that is a number, and `text_key` for any other.
Pass select_labels(std::string description, std::string_view values, std::string_view key, std::string_view text_key) {
  std::vector<Wanted> wanted;
  do {
    const std::string_view value = trim(take_until(values, ','));
    wanted.push_back({std::string(parse_integer<std::int64_t>(value) ? key : text_key), std::string(value)});
  } while (!values.empty());
  const auto plan = [wanted](const PassInput& input) {
    Column<bool, LabelSetId> kept(input.symbols.label_sets.size());
    for (const Wanted& one : wanted) mark_matches(one, input, kept);
    return SelectLabels{std::move(kept)};
  };
  return {std::move(description), plan, kWithLabels};
}

struct Moment {
  std::optional<std::int64_t> nanoseconds;
  bool is_absolute = false;
};

// "", "1.5", "250ms", "@1747.618858"
Moment parse_moment(std::string_view text) {
  if (text.empty()) return {};
  std::string_view number = text;
  const bool is_absolute = take_prefix(number, "@");
  const bool is_milli = number.ends_with("ms");
  number.remove_suffix(is_milli ? 2 : (number.ends_with('s') ? 1 : 0));
  const double nanoseconds = parse_decimal(number).value_or(-1) * (is_milli ? 1e6 : 1e9);
  if (nanoseconds < 0 || nanoseconds > 4e18) throw Error(excerpt(text) + " is no time, like 1.5, 250ms or @1747.6");
  return {std::llround(nanoseconds), is_absolute};
}

}  // namespace

Pass select_processes(std::string_view ids_or_commands) {
  return select_labels("--process " + shell_quoted(ids_or_commands), ids_or_commands, kProcessLabel, kCommandLabel);
}

Pass select_threads(std::string_view ids_or_commands) {
  return select_labels("--thread " + shell_quoted(ids_or_commands), ids_or_commands, kThreadLabel, kCommandLabel);
}

Pass select_label(std::string_view key_and_values) {
  if (!contains(key_and_values, "=")) throw Error(excerpt(key_and_values) + " is not of the form KEY=VALUES");
  std::string_view values = key_and_values;
  const std::string_view key = take_until(values, '=');
  Pass pass = select_labels("--label " + shell_quoted(key_and_values), values, key, key);
  pass.needs.times = key == kCpuLabel;
  return pass;
}

Pass select_time(std::string_view range) {
  const std::size_t dots = range.find("..");
  if (dots == std::string_view::npos) throw Error(excerpt(range) + " is not of the form START..END");
  const auto plan = [start = parse_moment(range.substr(0, dots)),
                     end = parse_moment(range.substr(dots + 2))](const PassInput& input) {
    const auto on_clock = [&](const Moment& moment, std::int64_t otherwise) {
      return moment.nanoseconds ? *moment.nanoseconds + (moment.is_absolute ? 0 : input.first_time) : otherwise;
    };
    const SelectTime all;
    const SelectTime selected{on_clock(start, all.start), on_clock(end, all.end)};
    if (input.first_time != Sample::kNoTime && selected.start >= selected.end)
      throw Error("the range ends before it starts");
    return selected;
  };
  return {"--time " + shell_quoted(range), plan, {.positions = false, .labels = false}};
}

}  // namespace profkit
