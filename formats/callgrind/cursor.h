#pragma once

#include <bit>
#include <boost/endian/conversion.hpp>
#include <cstring>

#include "libanalysis/model/costs.h"
#include "libanalysis/support/text.h"

namespace profkit::callgrind {

/// Reads numbers from text that ends in '\n'. This is the reader's hot path.
struct Cursor {
  static constexpr std::size_t kPadding = sizeof(std::uint64_t);  ///< It may look at so many bytes past the text.

  const char* at;

  void skip_blanks() {
    while (is_blank(*at)) ++at;
  }
  /// Skips blanks, and says whether the line goes on.
  bool has_more() {
    skip_blanks();
    return *at != '\n';
  }
  bool take(char c) {
    if (*at != c) return false;
    ++at;
    return true;
  }

  [[gnu::always_inline]] std::uint64_t number() {
    if (const Digits digits = short_number(at); digits.end != at && *digits.end != 'x') [[likely]] {
      at = digits.end;
      return digits.value;
    }
    const Digits rare = rare_number(at);
    at = rare.end;
    return rare.value;
  }

  /// Returns false at the end of the line.
  [[gnu::always_inline]] bool take_cost(Cost& taken) {
    // Most are a single digit.
    if (at[0] == ' ' && is_digit(at[1]) && at[2] <= ' ') {
      taken = take_digit(at + 1);
      return true;
    }
    if (!has_more()) return false;
    taken = cost();
    return true;
  }

  /// "(7)"
  bool take_id(std::uint64_t& id) {
    if (*at != '(') return false;
    Digits digits = short_number(at + 1);
    if (digits.end == at + 1) digits = long_id(at + 1);
    if (digits.end == at + 1 || *digits.end != ')') return false;
    id = digits.value;
    at = digits.end + 1;
    return true;
  }

  [[gnu::always_inline]] Cost cost() {
    if (is_digit(*at)) [[likely]] {
      const std::uint64_t value = number();
      if (value > INT64_MAX) throw_overflow();
      return static_cast<Cost>(value);
    }
    if (*at == '.' && !is_digit(at[1]) && !is_digit(at[-1])) {  // cachegrind's zero
      ++at;
      return 0;
    }
    const bool is_negative = take('-');
    const std::uint64_t value = number();
    if (value > INT64_MAX) throw_overflow();
    return is_negative ? -static_cast<Cost>(value) : static_cast<Cost>(value);
  }

  struct Distance {
    std::uint64_t value = 0;  ///< It wraps around to go back.
    bool is_relative = false;
  };

  /// "12", "0x4a", "+3", "-3" or "*". A range, "12-15" or "12:+3", counts as its start.
  [[gnu::always_inline]] Distance subposition() {
    skip_blanks();
    // Most are a short step ahead. A branch that is predicted lets the processor go on before the digits are known.
    if (at[0] == '+' && is_digit(at[1]) && at[2] == ' ') return {take_digit(at + 1), true};
    if (is_digit(at[0]) && at[1] == ' ') return {take_digit(at), false};
    if (take('*')) return {0, true};
    const bool goes_back = *at == '-';
    const bool is_relative = goes_back || *at == '+';
    at += is_relative ? 1 : 0;
    const std::uint64_t value = number();
    if (*at != ' ') [[unlikely]] {
      while (*at == ':' || *at == '-' || *at == '+' || *at == 'x' || is_hex_digit(*at)) ++at;
    }
    return {goes_back ? 0 - value : value, is_relative};
  }

 private:
  struct Digits {
    std::uint64_t value;
    const char* end;
  };

  std::uint8_t take_digit(const char* digit) {
    at = digit + 1;
    return static_cast<std::uint8_t>(*digit - '0');
  }

  /// Up to seven digits, all at once, since a loop's end is mispredicted for every other number. Of more it takes none.
  [[gnu::always_inline]] static Digits short_number(const char* start) {
    constexpr std::uint64_t kEachByte = 0x0101010101010101;
    const std::uint64_t word =
        boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(start)) ^ ('0' * kEachByte);
    const std::uint64_t above_nine = ((word + (0x80 - 10) * kEachByte) | word) & (0x80 * kEachByte);
    const int count = std::countr_zero(above_nine) / 8 % 8;
    // The digits go to the high end. Then neighbours are joined, to numbers of two, four and eight.
    std::uint64_t value = word << 8 << (56 - 8 * count);
    value = (value * 10 + (value >> 8)) & 0x00ff00ff00ff00ff;
    value = (value * 100 + (value >> 16)) & 0x0000ffff0000ffff;
    value = (value * 10000 + (value >> 32)) & 0xffffffff;
    return {value, start + count};
  }

  // Static, so that a cursor can stay in a register.

  [[gnu::noinline]] static Digits long_id(const char* start) {
    const char* end = start;
    while (is_digit(*end)) ++end;
    const std::optional<std::uint64_t> value = parse_integer<std::uint64_t>({start, end});
    return value ? Digits{*value, end} : Digits{0, start};
  }

  [[gnu::noinline]] static Digits rare_number(const char* start) {
    constexpr std::ptrdiff_t kSafeDigits = 15;
    const bool is_hex = start[0] == '0' && start[1] == 'x';
    const char* const first = is_hex ? start + 2 : start;
    const char* end = first;
    std::uint64_t hex_value = 0;
    for (; is_hex ? is_hex_digit(*end) : is_digit(*end); ++end) {
      hex_value = hex_value * 16 + static_cast<unsigned>((*end & 0xf) + 9 * (*end >> 6));  // letters have bit 6
    }
    if (is_hex && end != first && end - first <= kSafeDigits) return {hex_value, end};
    const auto value = parse_integer<std::uint64_t>({first, end}, is_hex ? 16 : 10);
    if (!value) throw Error(is_digit(*start) ? "a number does not fit 64 bits" : "expected a whole number");
    return {*value, end};
  }
};

}  // namespace profkit::callgrind
