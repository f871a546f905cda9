#include "libanalysis/names/names.h"

#include "libanalysis/support/regex.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

struct Rewrite {
  std::string_view clue;  // a quick test: the name must hold this
  std::string_view pattern;
  std::string_view replacement{};
};

constexpr Rewrite kCloneMarks[] = {
    {"@", R"(@@?(Base|[A-Za-z][\w.]*_[\d.]+|[A-Z]+_PRIVATE)$)"},  // memcpy@@GLIBC_2.14
    {" [clone", R"( \[clone [^\]]*\])"},
    {" (.", R"( \((\.(llvm|__uniq|cold|specialized)[.\d]*)+\))"},
    {".",
     R"((\.(isra|constprop|part|cold|lto_priv|llvm|__uniq|specialized|localalias)(\.\d+)+|\.cold|\.localalias)+$)"},
    {"::h", R"(::h[0-9a-f]{16}$)"},  // Rust's hashes
    {"]::", R"(\[[0-9a-f]{15,16}\])"},
    {"$$Lambda", R"((\$\$Lambda(\$\d+)?)[/.](0x[0-9a-f]+|\d+)\b)", R"(\1)"},  // Java's, which differ from run to run
};

constexpr Rewrite kLambdaNumbers[] = {
    {"#", R"(#\d+\})", "}"},    // {lambda(int)#2}, {closure#0}
    {"$_", R"(\$_\d+)", "$_"},  // Clang
    {"'", R"('(lambda|unnamed)\d+')", R"('\1')"},
    {"<lambda_", R"(<lambda_[0-9a-f]+>)", "<lambda>"},
    {"ambda$", R"((\$\$Lambda|lambda\$\w+)\$\d+)", R"(\1)"},       // Java
    {".", R"(\.(func|gowrap|deferwrap)\d+(\.\d+)*\b)", R"(.\1)"},  // Go
    {"{closure:", R"((\{closure:.*):\d+(-\d+)?\})", R"(\1})"},     // PHP
    {"#<", R"(^#<(compiled|lambda|byte-code-function|interpreted-function|advice|unknown) -?(0x)?[0-9a-fA-F]+>$)",
     R"(#<\1>)"},           // Emacs
    {" ", R"(:\d+:\d+$)"},  // a script's "(anonymous) app.js:12:7"
};

template <const auto& kRewrites>
std::string rewritten(std::string_view name) {
  static const std::vector<Regex> patterns = [] {
    std::vector<Regex> compiled;
    for (const Rewrite& rewrite : kRewrites) compiled.emplace_back(rewrite.pattern);
    return compiled;
  }();
  std::string result(name);
  for (std::size_t rule = 0; rule < patterns.size(); ++rule) {
    if (contains(result, kRewrites[rule].clue) && patterns[rule].is_in(result)) {
      patterns[rule].replace_all(result, std::string(kRewrites[rule].replacement));
    }
  }
  return result;
}

bool is_name_character(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '$'; }

bool ends_in_operator_keyword(std::string_view text) {
  return take_suffix(text, "operator") && (text.empty() || !is_name_character(text.back()));
}

/// The length of the operator's symbol, if `name` has one at `at`.
std::size_t operator_length(std::string_view name, std::size_t at) {
  if (is_name_character(name[at])) return 0;
  if (name.substr(at).starts_with("->") || name.substr(at).starts_with("=>")) return 2;
  if (!ends_in_operator_keyword(name.substr(0, at))) return 0;
  for (const std::string_view symbol :
       {"<=>", "<<=", ">>=", "<<", ">>", "<=", ">=", "<", ">", "[]", "==", "!=", "+=", "-=", "*=", "/=", "%=", "&=",
        "|=",  "^=",  "++",  "--", "&&", "||", "+",  "-", "*", "/",  "%",  "&",  "|",  "^",  "!",  "~",  "=",  ","}) {
    if (name.substr(at).starts_with(symbol)) return symbol.size();
  }
  return 0;
}

/// Just past the bracket that closes the one at `open`, or npos.
std::size_t end_of_brackets(std::string_view name, std::size_t open) {
  const char closing = name[open] == '<' ? '>' : ']';
  int depth = 0;
  for (std::size_t at = open; at < name.size(); ++at) {
    if (const std::size_t length = at > open ? operator_length(name, at) : 0; length > 0) {
      at += length - 1;
    } else if (name[at] == name[open]) {
      ++depth;
    } else if (name[at] == closing && --depth == 0) {
      return at + 1;
    }
  }
  return std::string_view::npos;
}

}  // namespace

std::string without_clone_marks(std::string_view name) { return rewritten<kCloneMarks>(name); }
std::string without_lambda_numbers(std::string_view name) { return rewritten<kLambdaNumbers>(name); }

std::string without_template_arguments(std::string_view name) {
  std::string result;
  std::size_t operator_end = std::string_view::npos;
  for (std::size_t at = 0; at < name.size();) {
    if (const std::size_t length = operator_length(name, at); length > 0) {
      result += name.substr(at, length);
      if (ends_in_operator_keyword(name.substr(0, at)))
        operator_end = at + length + (name.substr(at + length).starts_with(' ') ? 1 : 0);
      at += length;
      continue;
    }
    // Arguments follow a name. Rust's "<T as Trait>::f" and Python's "<module>" do not.
    const bool follows_name =
        at > 0 && (is_name_character(name[at - 1]) || contains(")]:", name.substr(at - 1, 1)) || at == operator_end);
    const bool is_rust_impl = name.substr(at).starts_with("<impl ");
    const bool opens = follows_name && !is_rust_impl && (name[at] == '<' || name.substr(at).starts_with("[go.shape"));
    const std::size_t end = opens ? end_of_brackets(name, at) : at + 1;
    if (end == std::string_view::npos) return result.append(name.substr(at));
    result += opens ? (name[at] == '<' ? "<>" : "[...]") : name.substr(at, 1);
    at = end;
  }
  return result;
}

std::string readable_name(const FunctionView& function) {
  const bool needs_object =
      !function.object.empty() && (function.name.starts_with("0x") || function.name == "[unknown]");
  std::string name(function.name);
  if (name.starts_with("0x0")) name.erase(2, std::min(name.find_first_not_of('0', 2), name.size() - 1) - 2);
  return needs_object ? name.append(" in ").append(base_name(function.object)) : name;
}

std::string name_without_object(const FunctionView& function) {
  const std::string_view object = base_name(function.object);
  if (function.name == kNoSymbol && !object.empty())
    return object.starts_with('[') ? std::string(object) : '[' + std::string(object) + ']';
  return replace_each(replace_each(or_unknown(trim(function.name)), ";", ':'), "\r\n", ' ');
}

}  // namespace profkit
