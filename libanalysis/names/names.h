#pragma once

#include <string>
#include <string_view>
#include "libanalysis/model/symbols.h"

// Rewrites of a single function name.
namespace profkit {

/// A regular expression for the frames that only carry out Emacs Lisp: its ways of calling, and its special forms.
inline constexpr std::string_view kEmacsPlumbing =
    R"(^(byte-code|apply|funcall(-interactively)?|eval|and|catch|cond|condition-case|defconst|defvar|function|if|inline|)"
    R"(interactive|let\*?|or|prog[12n]|quote|save-(current-buffer|excursion|restriction)|setq|unwind-protect|while)$)";

/// Without the suffixes, hashes and versions by which compilers and linkers tell the copies of one function apart.
std::string without_clone_marks(std::string_view name);

/// Without the numbers of lambdas and closures, which change when another is added.
std::string without_lambda_numbers(std::string_view name);

inline std::string normalized_name(std::string_view name) { return without_lambda_numbers(without_clone_marks(name)); }

/// "std::vector<int>::at" as "std::vector<>::at".
std::string without_template_arguments(std::string_view name);

/// The name, with its object if the name alone says nothing: "0x1a2b in libz.so".
std::string readable_name(const FunctionView& function);

/// The name as folded stacks can hold it. They have no escapes and no objects, yet for code without symbols the object
/// is all that is known.
std::string name_without_object(const FunctionView& function);

}  // namespace profkit
