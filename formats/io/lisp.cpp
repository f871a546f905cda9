#include "formats/io/lisp.h"

#include <fmt/format.h>

#include <array>
#include <boost/locale/utf.hpp>

#include "formats/io/lines.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr std::array<bool, 256> set_of(std::string_view characters) {
  std::array<bool, 256> set{};
  for (const char c : characters) set[static_cast<unsigned char>(c)] = true;
  return set;
}
constexpr auto kEndsAtom = set_of(" \t\r\n\f()[]\"\\");
constexpr auto kEndsString = set_of("\"\\");

}  // namespace

bool LispReader::read_more() {
  if (at_ - start_ + text_.size() > ChunkReader::kLongestRecord) fail("a name is longer than the limit for a line");
  buffer_.truncate(std::copy(buffer_.begin() + start_, buffer_.end(), buffer_.begin()));
  offset_ += start_;
  at_ -= std::exchange(start_, 0);
  return input_.read(buffer_, std::max<std::size_t>(1 << 16, buffer_.size())) > 0;
}

LispReader::Token LispReader::next() {
  for (start_ = at_; has_byte(); start_ = ++at_) {
    const char c = buffer_[at_];
    if (c == '(' || c == '[' || c == ')' || c == ']')
      return {c == '(' || c == '[' ? Kind::open : Kind::close, {&buffer_[at_++], 1}};
    if (c == '"') {
      start_ = ++at_;
      return read_text(Kind::string);
    }
    if (c == '\\' || !kEndsAtom[static_cast<unsigned char>(c)]) return read_text(Kind::atom);
  }
  return {};
}

LispReader::Token LispReader::read_text(Kind kind) {
  const auto& ends = kind == Kind::string ? kEndsString : kEndsAtom;
  text_.clear();
  while (true) {
    while (has_byte() && !ends[static_cast<unsigned char>(buffer_[at_])]) ++at_;
    const std::string_view run(buffer_.begin() + start_, at_ - start_);
    if (at_ == buffer_.size()) return kind == Kind::atom ? Token{kind, run} : Token{};
    if (buffer_[at_] != '\\') {
      if (kind == Kind::string) ++at_;
      return {kind, text_.empty() ? run : std::string_view(text_.append(run))};
    }
    text_ += run;
    start_ = ++at_;
    if (!has_byte()) return {};
    if (kind == Kind::string) {
      read_escape_in_string();
    } else {
      text_ += buffer_[at_++];
    }
    start_ = at_;
  }
}

// \n, \351 (a byte), \xe9, \u03bb, \U01f600
void LispReader::read_escape_in_string() {
  const char mark = buffer_[at_];
  const bool is_octal = mark >= '0' && mark <= '7';
  const std::size_t most_digits = is_octal ? 3 : mark == 'x' ? 2 : mark == 'u' ? 4 : mark == 'U' ? 6 : 0;
  if (!is_octal) ++at_;
  if (most_digits == 0) {
    constexpr std::string_view kLetters = "abtnvfr";
    text_ += contains(kLetters, {&mark, 1}) ? static_cast<char>('\a' + kLetters.find(mark)) : mark;
    return;
  }
  std::string digits;
  while (digits.size() < most_digits && has_byte() && (is_octal ? is_digit(buffer_[at_]) : is_hex_digit(buffer_[at_])))
    digits += buffer_[at_++];
  const std::optional<std::uint32_t> code = parse_integer<std::uint32_t>(digits, is_octal ? 8 : 16);
  if (!code) fail("a string has a bad escape");
  if (is_octal) {
    text_ += static_cast<char>(*code);
  } else {
    boost::locale::utf::utf_traits<char>::encode(*code, std::back_inserter(text_));
  }
}

LispReader::Token LispReader::check(Token token, Kind kind, std::string_view what) const {
  if (token.kind == Kind::end) fail("the file is cut off: a list does not end");
  if (token.kind != kind) fail(fmt::format("expected {}, not {}", what, excerpt(token.text)));
  return token;
}

std::int64_t LispReader::integer(std::string_view what) {
  const std::string_view text = expect(Kind::atom, what).text;
  const std::optional<std::int64_t> number = parse_integer<std::int64_t>(text);
  if (!number) fail(fmt::format("expected {}, not {}", what, excerpt(text)));
  return *number;
}

void LispReader::fail(std::string_view cause) const {
  input_.fail(0, fmt::format("at offset {}: {}", offset_ + start_, cause));
}

}  // namespace profkit
