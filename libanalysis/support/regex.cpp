#include "libanalysis/support/regex.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "libanalysis/support/error.h"

namespace profkit {

Regex::Regex(std::string_view pattern) : compiled_(std::make_shared<RE2>(std::string(pattern), RE2::Quiet)) {
  if (!compiled_->ok()) throw Error(fmt::format("'{}' is no regular expression: {}", pattern, compiled_->error()));
}

bool Regex::is_in(std::string_view text) const { return RE2::PartialMatch({text.data(), text.size()}, *compiled_); }

void Regex::check_replacement(const std::string& replacement) const {
  std::string cause;
  if (!compiled_->CheckRewriteString(replacement, &cause))
    throw Error(fmt::format("bad replacement '{}': {}", replacement, cause));
}

void Regex::replace_all(std::string& text, const std::string& replacement) const {
  RE2::GlobalReplace(&text, *compiled_, replacement);
}

}  // namespace profkit
