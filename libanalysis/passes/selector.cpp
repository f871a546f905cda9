#include "libanalysis/passes/selector.h"

#include <fmt/format.h>

#include <map>
#include "libanalysis/support/regex.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr std::string_view kExactMark = "(?exactly)";  // no regular expression can begin so
constexpr std::string_view kFieldNames[] = {"object", "function", "file", "kind"};

/// A function's text in one field, and a small number that all functions with that text share.
std::pair<std::string_view, std::size_t> field_of(const Symbols& symbols, FunctionId id, Selector::Field field) {
  const Function& function = symbols.functions()[id];
  if (field == Selector::Field::object) return {symbols.object(id), row_of(function.object)};
  if (field == Selector::Field::file) return {symbols.file(id), row_of(function.file)};
  if (field == Selector::Field::function) return {symbols.name(id), row_of(function.name)};
  return {kKindNames[row_of(symbols.details(id).kind)], row_of(symbols.details(id).kind)};
}

}  // namespace

std::string exact_pattern(const FunctionView& function) {
  return fmt::format("{}{}|{}|{}", kExactMark, percent_encoded(function.object, "|"),
                     percent_encoded(function.file, "|"), function.name);
}

std::function<bool(const FunctionView&)> parse_exact_pattern(std::string_view pattern) {
  if (!take_prefix(pattern, kExactMark)) return {};
  if (std::count(pattern.begin(), pattern.end(), '|') < 2)
    throw Error(fmt::format("{} must be followed by OBJECT|FILE|NAME", kExactMark));
  const std::string object = percent_decoded(take_until(pattern, '|'));
  const std::string file = percent_decoded(take_until(pattern, '|'));
  return [object, file, name = std::string(pattern)](const FunctionView& function) {
    return function.name == name && function.object == object && function.file == file;
  };
}

std::optional<FunctionId> find_exactly(const Symbols& symbols, std::string_view pattern) {
  const auto is_wanted = parse_exact_pattern(pattern);
  if (!is_wanted) return std::nullopt;
  for (const FunctionId id : symbols.functions().ids()) {
    // Few names pass this quicker test.
    if (pattern.ends_with(symbols.name(id)) && is_wanted(symbols.view(id))) return id;
  }
  return std::nullopt;
}

Selector Selector::exactly(const FunctionView& function) { return functions(exact_pattern(function)); }

Selector Selector::objects(std::string_view globs) {
  Selector selector;
  while (!globs.empty()) {
    const std::string glob(trim(take_until(globs, ',')));
    const auto matches = [glob](std::string_view path) {
      const std::string_view name = contains(glob, "/") ? path : base_name(path);
      return matches_glob(glob, name) || (!is_literal_glob(glob) && matches_glob(glob + ".*", name));
    };
    if (!glob.empty()) selector.patterns_.push_back({Field::object, glob, matches});
  }
  if (selector.patterns_.empty()) throw Error("the list of objects is empty");
  return selector;
}

Selector Selector::functions(std::string_view regex) {
  Selector selector;
  Pattern& pattern = selector.patterns_.emplace_back(Pattern{Field::function, std::string(regex)});
  pattern.accepts = parse_exact_pattern(regex);
  if (!pattern.accepts)
    pattern.matches = [compiled = Regex(regex)](std::string_view name) { return compiled.is_in(name); };
  return selector;
}

Selector Selector::files(std::string_view glob) {
  Selector selector;
  const auto matches = [text = std::string(glob)](std::string_view path) {
    return matches_glob(text, path) || (!is_literal_glob(text) && matches_glob("*/" + text, path));
  };
  selector.patterns_.push_back({Field::file, std::string(glob), matches});
  return selector;
}

Selector Selector::operator|(const Selector& other) const {
  Selector both = *this;
  both.patterns_.insert(both.patterns_.end(), other.patterns_.begin(), other.patterns_.end());
  return both;
}

Selector Selector::kinds(std::string_view names) {
  Selector selector;
  do {
    const std::string name(trim(take_until(names, ',')));
    index_of_name(name, kKindNames, "it");
    selector.patterns_.push_back({Field::kind, name, [name](std::string_view kind) { return kind == name; }});
  } while (!names.empty());
  return selector;
}

Selector Selector::where(std::function<bool(const FunctionView&)> predicate, std::string description) {
  Selector selector;
  selector.patterns_.push_back(
      {.field = Field::function, .text = '<' + std::move(description) + '>', .accepts = std::move(predicate)});
  return selector;
}

Selector Selector::as_preset(std::string_view name) const {
  Selector named = *this;
  for (Pattern& pattern : named.patterns_) pattern.preset = name;
  return named;
}

bool Selector::mark_matches(const Pattern& pattern, const PassInput& input, FunctionSet& matched) {
  Column<std::optional<bool>> verdicts;
  std::vector<std::string_view> misses;
  bool has_match = false;
  for (const FunctionId id : input.present.ids()) {
    if (!input.present[id]) continue;
    const auto [text, number] =
        pattern.accepts ? std::pair(std::string_view(), row_of(id)) : field_of(input.symbols, id, pattern.field);
    if (number >= verdicts.size()) verdicts.resize(number + 1);
    if (!verdicts[number]) {
      verdicts[number] = pattern.accepts ? pattern.accepts(input.symbols.view(id)) : pattern.matches(or_unknown(text));
      if (!has_match)
        misses.push_back(pattern.field == Field::object && !contains(pattern.text, "/") ? base_name(text) : text);
    }
    matched[id] |= *verdicts[number];
    has_match |= *verdicts[number];
  }
  // A header can have lines in other files' functions, and none of its own.
  const auto is_matching_file = [&](std::string_view path) { return pattern.matches(path); };
  if (!has_match && pattern.field == Field::file && pattern.preset.empty())
    has_match = std::any_of(input.symbols.files.begin() + 1, input.symbols.files.end(), is_matching_file);
  if (!has_match && pattern.preset.empty()) input.misses.push_back(pattern.text);
  if (!has_match && pattern.accepts) {
    input.log.warn("no function matches " + pattern.text);
  } else if (!has_match && pattern.preset.empty())
    input.log.warn(no_match_message(kFieldNames[row_of(pattern.field)], pattern.text, misses));
  return has_match;
}

FunctionSet Selector::match(const PassInput& input) const {
  FunctionSet matched(input.present.size());
  std::map<std::string_view, bool> has_match;
  for (const Pattern& pattern : patterns_) has_match[pattern.preset] |= mark_matches(pattern, input, matched);
  for (const auto& [preset, is_used] : has_match) {
    if (!preset.empty() && !is_used) input.log.warn(fmt::format("the preset '{}' matches nothing", preset));
  }
  return matched;
}

FileSet Selector::match_files(const Symbols& symbols) const {
  FileSet matched(symbols.files.size());
  for (const Pattern& pattern : patterns_) {
    if (pattern.field != Field::file) continue;
    for (const FileId file : matched.ids()) matched[file] = matched[file] || pattern.matches(symbols.files[file]);
  }
  return matched;
}

bool Selector::has_only_files() const {
  return std::all_of(patterns_.begin(), patterns_.end(), [](const Pattern& own) { return own.field == Field::file; });
}

bool Selector::matches_text(std::string_view text) const {
  return std::any_of(patterns_.begin(), patterns_.end(),
                     [&](const Pattern& own) { return own.matches && own.matches(text); });
}

std::string Selector::describe(std::string_view verb, Field plain) const {
  std::vector<std::string> options;
  for (const Pattern& pattern : patterns_) {
    const std::string suffix = pattern.field == plain ? "" : fmt::format("-{}", kFieldNames[row_of(pattern.field)]);
    std::string option = pattern.preset.empty() ? fmt::format("--{}{} {}", verb, suffix, shell_quoted(pattern.text))
                                                : "--preset " + pattern.preset;
    if (options.empty() || options.back() != option) options.push_back(std::move(option));
  }
  return join(options, " ");
}

}  // namespace profkit
