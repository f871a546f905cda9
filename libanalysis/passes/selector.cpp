#include "libanalysis/passes/selector.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include "libanalysis/support/regex.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

bool matches_glob(const std::string& glob, std::string_view text) {
  // As globs, the name of unknown code would match "git", and "[vdso]" would match "v".
  const bool is_literal = glob == kUnknownName || (glob.starts_with('[') && glob.find(']') == glob.size() - 1);
  return glob == text || (!is_literal && fnmatch(glob.c_str(), std::string(text).c_str(), 0) == 0);
}

}  // namespace

Selector Selector::objects(std::string_view globs) {
  Selector selector;
  while (!globs.empty()) {
    const std::string glob(trim(take_until(globs, ',')));
    const auto matches = [glob](std::string_view path) {
      const std::string_view name = contains(glob, "/") ? path : base_name(path);
      return matches_glob(glob, name) || (glob != kUnknownName && matches_glob(glob + ".*", name));
    };
    if (!glob.empty()) selector.patterns_.push_back({Field::object, glob, matches});
  }
  if (selector.patterns_.empty()) throw Error("the list of objects is empty");
  return selector;
}

Selector Selector::functions(std::string_view regex) {
  Selector selector;
  const auto matches = [compiled = Regex(regex)](std::string_view name) { return compiled.is_in(name); };
  selector.patterns_.push_back({Field::function, std::string(regex), matches});
  return selector;
}

Selector Selector::files(std::string_view glob) {
  Selector selector;
  const auto matches = [text = std::string(glob)](std::string_view path) {
    return matches_glob(text, path) || (text != kUnknownName && matches_glob("*/" + text, path));
  };
  selector.patterns_.push_back({Field::file, std::string(glob), matches});
  return selector;
}

Selector Selector::operator|(const Selector& other) const {
  Selector both = *this;
  both.patterns_.insert(both.patterns_.end(), other.patterns_.begin(), other.patterns_.end());
  return both;
}

FunctionSet Selector::match(const PassInput& input) const {
  const Symbols& symbols = input.symbols;
  FunctionSet matched(input.present.size());
  for (const Pattern& pattern : patterns_) {
    const bool by_object = pattern.field == Field::object;
    const bool by_file = pattern.field == Field::file;
    Column<std::optional<bool>> verdicts(by_object ? symbols.objects.size()
                                                   : (by_file ? symbols.files.size() : symbols.strings.size()));
    std::vector<std::string_view> misses;
    bool has_match = false;
    for (const FunctionId id : input.present.ids()) {
      if (!input.present[id]) continue;
      const Function& f = symbols.functions()[id];
      std::optional<bool>& verdict =
          verdicts[by_object ? row_of(f.object) : (by_file ? row_of(f.file) : row_of(f.name))];
      if (!verdict) {
        const std::string_view text = by_object ? symbols.object(id) : (by_file ? symbols.file(id) : symbols.name(id));
        verdict = pattern.matches(or_unknown(text));
        if (!has_match && !text.empty())
          misses.push_back(by_object && !contains(pattern.text, "/") ? base_name(text) : text);
      }
      matched[id] |= *verdict;
      has_match |= *verdict;
    }
    if (has_match) continue;
    std::vector<std::string> nearest = nearest_matches(pattern.text, misses);
    for (std::string& name : nearest) name = excerpt(name);
    const std::string_view noun = by_object ? "object" : (by_file ? "source file" : "function");
    input.log.warn(fmt::format("no {} matches '{}'; {}", noun, pattern.text,
                               nearest.empty() ? "the profile names none" : "nearest: " + join(nearest, ", ")));
  }
  return matched;
}

std::string Selector::describe(std::string_view verb) const {
  std::vector<std::string> options;
  for (const Pattern& pattern : patterns_) {
    const std::string_view suffix =
        pattern.field == Field::object ? "" : (pattern.field == Field::file ? "-file" : "-function");
    options.push_back(fmt::format("--{}{} {}", verb, suffix, shell_quoted(pattern.text)));
  }
  return join(options, " ");
}

}  // namespace profkit
