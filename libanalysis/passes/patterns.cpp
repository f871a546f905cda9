#include "libanalysis/passes/patterns.h"

#include "libanalysis/passes/selector.h"
#include "libanalysis/support/printable.h"
#include "libanalysis/support/regex.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

bool is_visible_ascii(char c) { return c >= ' ' && c <= '~'; }

/// The result is printable, whatever bytes the text has.
std::string literal_regex(std::string_view text) {
  const bool is_printable = printable(text) == text;
  std::string regex;
  for (const char c : text) {
    if (!is_printable && !is_visible_ascii(c)) {
      regex += R"(\C)";
      continue;
    }
    if (contains(R"(\^$.|?*+()[]{})", {&c, 1})) regex += '\\';
    regex += c;
  }
  return regex;
}

/// It is also fit for a list, which is split at commas and whose items are trimmed.
std::string literal_glob(std::string_view text) {
  const bool is_printable = printable(text) == text;
  std::string glob;
  for (const char& c : text) {
    const bool is_at_edge = &c == &text.front() || &c == &text.back();
    if (!is_printable && !is_visible_ascii(c)) {
      glob += '*';
    } else if (c == ',' || (is_at_edge && is_blank(c))) {
      glob += '?';
    } else {
      glob.append(contains(R"(\*?[)", {&c, 1}) ? "\\" : "") += c;
    }
  }
  return glob;
}

template <typename Paths>
std::string path_pattern(const Paths& all, std::string_view path, Selector (*select)(std::string_view)) {
  if (path.empty()) return std::string(kUnknownName);
  const auto picks_only_it = [&](const std::string& glob) {
    if (trim(glob).empty() || contains(glob, ",") || printable(glob) != glob) return false;
    const Selector selector = select(glob);
    const auto is_taken_too = [&](std::string_view other) {
      return other != path && selector.matches_text(or_unknown(other));
    };
    return selector.matches_text(path) && std::none_of(all.begin(), all.end(), is_taken_too);
  };
  for (const std::string& glob : {std::string(base_name(path)), literal_glob(base_name(path))}) {
    if (picks_only_it(glob)) return glob;
  }
  return literal_glob(path);
}

}  // namespace

std::string function_pattern(const Symbols& symbols, const FunctionView& function) {
  const std::size_t parenthesis = function.name.find('(');
  const bool has_parameters = parenthesis != std::string_view::npos;
  const std::string_view start = has_parameters ? function.name.substr(0, parenthesis + 1) : function.name;
  std::size_t alike = 0, namesakes = 0;
  for (const FunctionId id : symbols.functions().ids()) {
    alike += symbols.name(id).starts_with(start) ? 1U : 0U;
    namesakes += symbols.name(id) == function.name ? 1U : 0U;
  }
  if (has_parameters && alike == 1) return '^' + literal_regex(start);
  const bool needs_place = namesakes > 1 && printable(function.name) == function.name;
  return needs_place ? exact_pattern(function) : names_pattern({function.name});
}

std::string names_pattern(const std::set<std::string_view>& names) {
  std::vector<std::string> choices;
  choices.reserve(names.size());
  for (const std::string_view name : names) choices.push_back(literal_regex(name));
  return choices.size() == 1 ? '^' + choices.front() + '$' : "^(" + join(choices, "|") + ")$";
}

std::string object_pattern(const Symbols& symbols, std::string_view path) {
  return path_pattern(symbols.objects, path, Selector::objects);
}

std::string file_pattern(const Symbols& symbols, std::string_view path) {
  return path_pattern(symbols.files, path, Selector::files);
}

std::string label_pattern(std::optional<std::int64_t> id, std::string_view name) {
  if (id) return std::to_string(*id);
  return name == kUnknownName ? "" : literal_glob(name);
}

std::string search_pattern(std::string_view text, std::span<const std::string_view> names) {
  const auto matches = [&](const std::string& pattern) {
    const Regex regex(pattern);
    return std::count_if(names.begin(), names.end(), [&](std::string_view name) { return regex.is_in(name); });
  };
  const std::string any_case = "(?i)";
  std::string pattern = literal_regex(text);
  if (matches(any_case + pattern) == 0) pattern = text;
  return matches(pattern) == matches(any_case + pattern) ? pattern : any_case + pattern;
}

}  // namespace profkit
