#include <fmt/format.h>

#include "libanalysis/names/demangle.h"
#include "libanalysis/names/names.h"
#include "libanalysis/passes/passes.h"
#include "libanalysis/support/regex.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

template <typename NewName>
Relabel renamed(const PassInput& input, NewName new_name) {
  Symbols& symbols = input.symbols;
  Relabel plan;
  for (const FunctionId id : input.present.ids()) {
    const std::string name = input.present[id] ? new_name(symbols.view(id)) : "";
    Function function = symbols.functions()[id];
    if (!name.empty()) function.name = symbols.strings.intern(name);
    const FunctionDetails details{.first_line = symbols.details(id).first_line, .kind = symbols.details(id).kind};
    plan.replacement.push_back(symbols.intern_function(function, details));
  }
  return plan;
}

/// Rules that match everywhere multiply a name's length, one after the other.
std::string replaced(std::string_view name, const Regex& regex, const std::string& replacement) {
  constexpr std::size_t kLongestGrown = 1'000'000, kMostWork = 256'000'000;
  std::string result(name);
  const bool is_safe = name.size() * replacement.size() <= kMostWork;
  if (is_safe) regex.replace_all(result, replacement);
  if (is_safe ? result.size() > std::max(name.size(), kLongestGrown) : regex.is_in(name))
    throw Error(fmt::format("renaming makes {} longer than the limit of 1 MB", excerpt(name)));
  return result;
}

template <std::string (*kNewName)(std::string_view)>
Relabel rename_each(const PassInput& input) {
  return renamed(input, [](const FunctionView& function) { return kNewName(function.name); });
}

}  // namespace

Pass collapse(const Selector& selector) {
  const auto plan = [=](const PassInput& input) {
    const FunctionSet matched = selector.match(input);
    Relabel relabel{.joins_calls = true};
    for (const FunctionId id : matched.ids()) {
      const std::string_view object = input.symbols.object(id);
      const std::string_view name = base_name(or_unknown(object));
      relabel.replacement.push_back(
          !matched[id] ? id
                       : input.symbols.intern_function(
                             object, "", name.starts_with('[') ? std::string(name) : fmt::format("[{}]", name),
                             {.kind = input.symbols.details(id).kind}));
    }
    return relabel;
  };
  return {selector.describe("collapse", Selector::Field::object), plan};
}

Pass rename(std::string_view rule) {
  const std::size_t arrow = rule.rfind("=>");
  if (arrow == std::string_view::npos) throw Error(excerpt(rule) + " is not of the form REGEX=>REPLACEMENT");
  const std::string pattern(rule.substr(0, arrow));
  const std::string replacement(rule.substr(arrow + 2));
  const Regex regex(pattern);
  regex.check_replacement(replacement);
  const auto plan = [=, selector = Selector::functions(pattern)](const PassInput& input) {
    selector.match(input);  // for its warning
    return renamed(input, [&](const FunctionView& function) { return replaced(function.name, regex, replacement); });
  };
  return {"--rename " + shell_quoted(rule), plan};
}

Pass rename_with(std::function<std::string(const FunctionView&)> new_name, const std::string& description) {
  return {fmt::format("--rename '<{}>'", description),
          [new_name = std::move(new_name)](const PassInput& input) { return renamed(input, new_name); }};
}

Pass normalize_names() { return {"--normalize-names", rename_each<normalized_name>}; }

Pass shorten_templates() { return {"--shorten-templates", rename_each<without_template_arguments>}; }

Pass demangle() { return {"--demangle", rename_each<demangled>}; }

}  // namespace profkit
