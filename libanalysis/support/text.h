#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profkit {

// These ignore the locale, unlike <cctype>.
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_hex_digit(char c) { return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'); }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

constexpr std::string_view trim_front(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return text;
}

constexpr std::string_view trim_back(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

constexpr std::string_view trim(std::string_view text) { return trim_back(trim_front(text)); }

/// Also without line breaks and form feeds.
constexpr std::string_view trim_space(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n\f";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Removes `prefix` from `text`, if it is there.
constexpr bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Removes `suffix` from `text`, if it is there.
constexpr bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

/// Removes and returns the text before the first `separator`, or all of it. The separator is dropped.
constexpr std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(head.size() < text.size() ? head.size() + 1 : head.size());
  return head;
}

/// Removes and returns the first run of characters that are not blank.
constexpr std::string_view take_word(std::string_view& text) {
  text = trim_front(text);
  std::size_t length = 0;
  while (length < text.size() && !is_blank(text[length])) ++length;
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(length);
  return word;
}

/// The number, if `text` is exactly one and it fits.
template <typename Integer>
std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
  Integer value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Removes and returns the number after the last `separator`, as in "file.js:12", if there is one.
inline std::optional<std::uint32_t> take_last_number(std::string_view& text, char separator) {
  const std::size_t at = text.rfind(separator);
  if (at == std::string_view::npos) return std::nullopt;
  const std::optional<std::uint32_t> number = parse_integer<std::uint32_t>(text.substr(at + 1));
  if (number) text = text.substr(0, at);
  return number;
}

/// The number, if `text` is exactly one and it is finite.
std::optional<double> parse_decimal(std::string_view text);

std::string_view base_name(std::string_view path);

/// Two small digits for each byte.
std::string in_hex(std::string_view bytes);

/// `text` with '%', control characters and those in `unwanted` spelled as in a URL: "%20".
std::string percent_encoded(std::string_view text, std::string_view unwanted);
std::string percent_decoded(std::string_view text);

/// 1234567 as "1,234,567".
std::string with_commas(std::int64_t number);

/// "12.3%", or "-" when `whole` is zero.
std::string percent(std::int64_t part, std::int64_t whole);

/// "1 line", "2 lines".
std::string count_of(std::size_t count, std::string_view noun);

/// Text from a file in quotes, cut to a length that suits a message.
std::string excerpt(std::string_view text);

/// `text` as one word of a POSIX shell command.
std::string shell_quoted(std::string_view text);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// `text` with every character of `unwanted` turned into `replacement`.
std::string replace_each(std::string_view text, std::string_view unwanted, char replacement);

/// Where `name` stands in `names`. Throws, listing them as what `what` takes, if it is not there.
std::size_t index_of_name(std::string_view name, std::span<const std::string_view> names, std::string_view what);

/// As globs, the name of unknown code would match "git", and "[vdso]" would match "v".
bool is_literal_glob(std::string_view glob);
/// Whether a shell pattern matches, or the two are the same.
bool matches_glob(const std::string& glob, std::string_view text);

/// The words as exec() takes them. It points into `words`.
std::vector<char*> argument_vector(std::vector<std::string>& words);

/// "nearest: 'a', 'b'", or empty if there is no candidate.
std::string name_the_nearest(std::string_view wanted, const std::vector<std::string_view>& candidates);

/// "no object matches 'x'; nearest: ...".
std::string no_match_message(std::string_view noun, std::string_view pattern,
                             const std::vector<std::string_view>& candidates);

/// The few candidates that look most like `wanted`, best first, for "did you mean" messages.
std::vector<std::string> nearest_matches(std::string_view wanted, const std::vector<std::string_view>& candidates);

}  // namespace profkit
