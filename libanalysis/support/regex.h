#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace profkit {

/// A regular expression in RE2's syntax. Matching takes linear time.
class Regex {
 public:
  /// Throws if the pattern is not valid.
  explicit Regex(std::string_view pattern);

  bool is_in(std::string_view text) const;

  /// Throws if `replacement`, in which \1 stands for the first group, does not suit the pattern.
  void check_replacement(const std::string& replacement) const;
  void replace_all(std::string& text, const std::string& replacement) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace profkit
