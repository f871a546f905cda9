#pragma once

#include <functional>
#include <string>
#include <vector>

#include "libanalysis/passes/pass.h"

namespace profkit {

/// What stands for exactly one function where a regular expression may: "(?exactly)OBJECT|FILE|NAME".
std::string exact_pattern(const FunctionView& function);
/// The test for that function. Empty if the pattern is not of this form.
std::function<bool(const FunctionView&)> parse_exact_pattern(std::string_view pattern);

/// The function itself, if the pattern is of this form and there is one.
std::optional<FunctionId> find_exactly(const Symbols& symbols, std::string_view pattern);

/// Picks functions: those that any of its patterns matches. A bad pattern throws when the selector is made.
class Selector {
 public:
  enum class Field { object, function, file, kind };

  /// Comma-separated globs on an object's base name, or on its path if they hold a '/'.
  /// "libuno.so" also matches "libuno.so.3".
  static Selector objects(std::string_view globs);
  /// A regular expression (RE2) that is searched for in the name, or an exact_pattern().
  static Selector functions(std::string_view regex);
  /// Only the function with this object, file and name.
  static Selector exactly(const FunctionView& function);
  /// A glob on the source file's path, or on any part of it that follows a '/'.
  static Selector files(std::string_view glob);
  /// Comma-separated: native, kernel, interpreted, label.
  static Selector kinds(std::string_view names);

  /// The functions that `predicate` accepts. It is asked once for each. `description` goes into the list of passes.
  static Selector where(std::function<bool(const FunctionView&)> predicate, std::string description = "predicate");

  Selector operator|(const Selector& other) const;

  /// The same patterns under a preset's name. A preset lists much that a given profile lacks, so it misses only if all
  /// of them do.
  Selector as_preset(std::string_view name) const;

  /// Warns about each pattern that matches nothing, and names the nearest misses.
  FunctionSet match(const PassInput& input) const;
  /// The source files that its file patterns match.
  FileSet match_files(const Symbols& symbols) const;
  bool has_only_files() const;
  /// Whether one of its patterns matches this object, name or path.
  bool matches_text(std::string_view text) const;

  /// "--hide libc.so --hide-function '^std::'", for the verb "hide" whose plain option takes objects.
  std::string describe(std::string_view verb, Field plain) const;

 private:
  struct Pattern {
    Field field;
    std::string text;
    std::function<bool(std::string_view)> matches;
    std::string preset{};
    std::function<bool(const FunctionView&)> accepts{};  // instead of `matches`
  };

  static bool mark_matches(const Pattern& pattern, const PassInput& input, FunctionSet& matched);

  std::vector<Pattern> patterns_;
};

}  // namespace profkit
