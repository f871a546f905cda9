#include <fmt/format.h>

#include <cmath>
#include <set>

#include "libanalysis/model/thread_labels.h"
#include "libanalysis/passes/passes.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr Detail kWithLabels{.positions = false, .times = false};

struct Wanted {
  std::vector<std::string> keys;  ///< Ours first, then other producers' names for the same.
  std::string glob;
};

void mark_matches(const Wanted& wanted, const PassInput& input, Column<bool, LabelSetId>& kept) {
  const Symbols& symbols = input.symbols;
  std::set<std::string> values;
  bool has_match = false;
  for (const LabelSetId id : symbols.label_sets.ids()) {
    for (const Label& label : symbols.label_sets[id]) {
      if (std::find(wanted.keys.begin(), wanted.keys.end(), symbols.strings[label.key]) == wanted.keys.end()) continue;
      const std::string& value = *values.insert(value_of(symbols, label)).first;
      if (matches_glob(wanted.glob, value)) kept[id] = has_match = true;
    }
  }
  if (values.empty()) throw Error(missing_label_message(symbols, wanted.keys.front()));
  if (has_match) return;
  input.log.warn(no_match_message(wanted.keys.front(), wanted.glob, {values.begin(), values.end()}));
  input.misses.push_back(wanted.glob);
}

/// `keys` name the label for a value that is a number, and `text_keys` for any other.
Pass select_labels(std::string description, std::string_view values, LabelKeys keys, LabelKeys text_keys) {
  std::vector<Wanted> wanted;
  do {
    const std::string_view value = trim(take_until(values, ','));
    const LabelKeys own = parse_integer<std::int64_t>(value) ? keys : text_keys;
    wanted.push_back({{own.begin(), own.end()}, std::string(value)});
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
  return select_labels("--process " + shell_quoted(ids_or_commands), ids_or_commands, kProcessIdKeys, kProcessNameKeys);
}

Pass select_threads(std::string_view ids_or_commands) {
  return select_labels("--thread " + shell_quoted(ids_or_commands), ids_or_commands, kThreadIdKeys, kThreadNameKeys);
}

Pass select_label(std::string_view key_and_values) {
  if (!contains(key_and_values, "=")) throw Error(excerpt(key_and_values) + " is not of the form KEY=VALUES");
  std::string_view values = key_and_values;
  const std::string_view keys[] = {take_until(values, '=')};
  return select_labels("--label " + shell_quoted(key_and_values), values, keys, keys);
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
