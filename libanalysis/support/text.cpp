#include "libanalysis/support/text.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include "libanalysis/support/error.h"

namespace profkit {
namespace {

/// The fewest edits that turn `wanted` into some part of `candidate`.
std::size_t edits_to_substring(std::string_view wanted, std::string_view candidate) {
  constexpr std::size_t kLongestCompared = 200;
  wanted = wanted.substr(0, kLongestCompared);
  std::vector<std::size_t> edits(wanted.size() + 1);
  std::iota(edits.begin(), edits.end(), 0);
  std::size_t best = wanted.size();
  for (const char c : candidate.substr(0, kLongestCompared)) {
    std::size_t diagonal = 0;
    for (std::size_t i = 1; i < edits.size(); ++i) {
      const std::size_t replaced = diagonal + (wanted[i - 1] == c ? 0 : 1);
      diagonal = edits[i];
      edits[i] = std::min({replaced, edits[i] + 1, edits[i - 1] + 1});
    }
    best = std::min(best, edits.back());
  }
  return best;
}

}  // namespace

std::optional<double> parse_decimal(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string in_hex(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text;
}

std::string percent_encoded(std::string_view text, std::string_view unwanted) {
  std::string result;
  for (const char c : text) {
    const bool is_plain = static_cast<unsigned char>(c) >= ' ' && c != '%' && !contains(unwanted, {&c, 1});
    result += is_plain ? std::string(1, c) : '%' + in_hex({&c, 1});
  }
  return result;
}

std::string percent_decoded(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool may_be_code = text[at] == '%' && at + 2 < text.size();
    const auto code = may_be_code ? parse_integer<unsigned char>(text.substr(at + 1, 2), 16) : std::nullopt;
    result += code ? static_cast<char>(*code) : text[at];
    if (code) at += 2;
  }
  return result;
}

std::string with_commas(std::int64_t number) {
  std::string text = std::to_string(number);
  const std::size_t sign = number < 0 ? 1 : 0;
  for (std::size_t end = text.size(); end > sign + 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string percent(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? "-" : fmt::format("{:.1f}%", 100.0 * static_cast<double>(part) / static_cast<double>(whole));
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(static_cast<std::int64_t>(count)), noun, count == 1 ? "" : "s");
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  return fmt::format("'{}{}'", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

std::string shell_quoted(std::string_view text) {
  const auto is_plain = [](char c) { return is_digit(c) || is_letter(c) || contains("_-+=.,:/@%", {&c, 1}); };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + '\'';
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) text.append(&part == parts.data() ? "" : separator).append(part);
  return text;
}

std::string replace_each(std::string_view text, std::string_view unwanted, char replacement) {
  std::string result(text);
  for (const char c : unwanted) {
    for (auto at = result.find(c); at != std::string::npos; at = result.find(c, at + 1)) result[at] = replacement;
  }
  return result;
}

std::size_t index_of_name(std::string_view name, std::span<const std::string_view> names, std::string_view what) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  throw Error(fmt::format("{} takes one of {}, not '{}'", what, join({names.begin(), names.end()}, ", "), name));
}

bool is_literal_glob(std::string_view glob) {
  return glob == "???" || (glob.starts_with('[') && glob.find(']') == glob.size() - 1);
}

bool matches_glob(const std::string& glob, std::string_view text) {
  return glob == text || (!is_literal_glob(glob) && fnmatch(glob.c_str(), std::string(text).c_str(), 0) == 0);
}

std::vector<char*> argument_vector(std::vector<std::string>& words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  return arguments;
}

std::string name_the_nearest(std::string_view wanted, const std::vector<std::string_view>& candidates) {
  std::vector<std::string> nearest = nearest_matches(wanted, candidates);
  for (std::string& name : nearest) name = excerpt(name);
  return nearest.empty() ? "" : "nearest: " + join(nearest, ", ");
}

std::string no_match_message(std::string_view noun, std::string_view pattern,
                             const std::vector<std::string_view>& candidates) {
  const std::string nearest = name_the_nearest(pattern, candidates);
  return fmt::format("no {} matches '{}'; {}", noun, pattern, nearest.empty() ? "the profile names none" : nearest);
}

std::vector<std::string> nearest_matches(std::string_view wanted, const std::vector<std::string_view>& candidates) {
  constexpr std::size_t kShown = 3;
  std::vector<std::tuple<std::size_t, std::size_t, std::string_view>> ranked;
  for (const std::string_view candidate : candidates) {
    if (!candidate.empty()) ranked.emplace_back(edits_to_substring(wanted, candidate), candidate.size(), candidate);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<std::string> nearest;
  for (const auto& [edits, length, candidate] : ranked) {
    if (nearest.size() == kShown) break;
    if (nearest.empty() || nearest.back() != candidate) nearest.emplace_back(candidate);
  }
  return nearest;
}

}  // namespace profkit
