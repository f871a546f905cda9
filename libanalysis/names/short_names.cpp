#include "libanalysis/names/short_names.h"

#include <utility>

#include "libanalysis/names/names.h"
#include "libanalysis/support/printable.h"
#include "libanalysis/support/regex.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

/// Just past the parenthesis that closes the one that `text` begins with, or its end.
std::size_t end_of_parentheses(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(') ++depth;
    if (text[at] == ')' && --depth == 0) return at + 1;
  }
  return text.size();
}

/// A name in which templates have no arguments, without its return type and parameters.
std::string without_signature(std::string_view rest) {
  std::string name;
  std::size_t last_word = 0;
  bool has_parameters = false, is_in_operator = false;
  while (!rest.empty()) {
    if (take_prefix(rest, "(anonymous namespace)::")) continue;
    if (name.ends_with("operator") && take_prefix(rest, "()")) name += "()";
    if (rest.empty()) break;

    const bool opens = rest.front() == '(';
    const std::size_t length = opens ? end_of_parentheses(rest) : 1;
    // Go's "pkg.(*T).Get" and Python's "get (app.py:12)" have none.
    if (opens && !name.empty() && !name.ends_with('.') && (!name.ends_with(' ') || name.ends_with("> "))) {
      rest.remove_prefix(length);
      for (const std::string_view qualifier : {" const", " volatile", " &&", " &"}) take_prefix(rest, qualifier);
      name.erase(0, std::exchange(last_word, 0));
      has_parameters = true;
      continue;
    }
    if (rest.front() == ' ' && !has_parameters && !is_in_operator) {
      is_in_operator = contains(std::string_view(name).substr(last_word), "operator");
      if (!is_in_operator) last_word = name.size() + 1;
    }
    name += rest.substr(0, length);
    rest.remove_prefix(length);
  }
  return name;
}

/// "<alloc::vec::Vec<> as core::ops::Drop>::drop" as "alloc::vec::Vec<>::drop".
std::string without_trait(std::string name) {
  if (!name.starts_with('<')) return name;
  static const Regex implementation(R"(^<(.*?)(?: as .*)?>::)");
  implementation.replace_all(name, R"(\1::)");
  return name;
}

/// Where the name goes on after each of its scopes, the last first.
std::vector<std::size_t> inner_starts(std::string_view name, std::size_t most) {
  std::vector<std::size_t> starts;
  // What follows a blank says where the function is, as in "get (/srv/app.py:12)".
  const std::string_view path = name.substr(0, name.find(' '));
  // A dot also begins a compiler's suffix, and the ending of a file.
  const bool has_dotted_scopes = !contains(path, "::") && without_clone_marks(path) == path;
  for (std::size_t at = path.size(); at-- > 2 && starts.size() < most;) {
    const bool follows_colons = path.substr(0, at).ends_with("::");
    const bool follows_dot = has_dotted_scopes && (path[at - 1] == '.' || path[at - 1] == '/');
    if (follows_colons || follows_dot) starts.push_back(at);
  }
  return starts;
}

}  // namespace

std::string bare_name(std::string_view name) {
  if (name.find_first_of("(<[") == std::string_view::npos) return std::string(name);
  std::string bare = without_signature(without_trait(without_template_arguments(name)));
  static const Regex tags(R"((::)?<>|\[abi:\w+\]| \[clone [^\]]*\])");
  static const Regex closure_call(R"((\}|\$_\d+|'lambda\d*')::operator\(\))");
  tags.replace_all(bare, "");
  closure_call.replace_all(bare, R"(\1)");
  return trim(bare).empty() ? std::string(name) : std::string(trim(bare));
}

bool is_template_instance(std::string_view name) {
  return contains(name, "<") && contains(without_signature(without_template_arguments(name)), "<>");
}

std::vector<std::string> short_names(std::string_view name) {
  constexpr std::size_t kMostParts = 4;
  std::vector<std::string> names{bare_name(printable(name))};
  const std::string bare = names.front();
  const std::vector<std::size_t> starts = inner_starts(bare, kMostParts);
  for (auto start = starts.rbegin(); start != starts.rend(); ++start) names.push_back(bare.substr(*start));
  return names;
}

std::string fitted_name(std::string_view name, std::size_t width) {
  std::string text = printable(name);
  if (display_width(text) <= width) return text;
  text = without_template_arguments(text);
  if (display_width(text) <= width) return text;

  const std::vector<std::string> names = short_names(name);
  for (const std::string& shorter : names) {
    if (display_width(shorter) <= width) return shorter;
  }
  return cut_to_width(names.back(), width);
}

}  // namespace profkit
