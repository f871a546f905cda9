#pragma once

#include <cstring>

#include "libanalysis/model/costs.h"
#include "libanalysis/support/text.h"

namespace profkit::callgrind {

/// Reads numbers from text that ends in '\n'. This is the reader's hot path.
struct Cursor {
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

  std::uint64_t number() {
    constexpr std::ptrdiff_t kSafeDigits = 18;
    const char* start = at;
    std::uint64_t value = 0;
    for (unsigned digit = 0; (digit = static_cast<unsigned char>(*at) - unsigned{'0'}) < 10; ++at) {
      value = value * 10 + digit;
    }
    if (at != start && at - start <= kSafeDigits && *at != 'x') [[likely]] {
      return value;
    }
    const RareNumber rare = rare_number(start);
    at = rare.end;
    return rare.value;
  }

  /// Takes a blank and a single digit, which is what most costs are.
  bool take_small_cost(Cost& cost) {
    if (at[0] != ' ' || !is_digit(at[1]) || at[2] > ' ') return false;
    cost = at[1] - '0';
    at += 2;
    return true;
  }

  Cost cost() {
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

  /// "12", "0x4a", "+3", "-3" or "*". A range, "12-15" or "12:+3", counts as its start.
  std::uint64_t subposition(std::uint64_t previous) {
    skip_blanks();
    if (take('*')) return previous;
    const std::uint64_t value = take('+') ? previous + number() : (take('-') ? previous - number() : number());
    if (*at != ' ') [[unlikely]] {
      while (*at == ':' || *at == '-' || *at == '+' || *at == 'x' || is_hex_digit(*at)) ++at;
    }
    return value;
  }

 private:
  struct RareNumber {
    std::uint64_t value;
    const char* end;
  };

  /// Static, so that a cursor can stay in a register.
  [[gnu::noinline]] static RareNumber rare_number(const char* start) {
    const bool is_hex = start[0] == '0' && start[1] == 'x';
    const char* end = is_hex ? start + 2 : start;
    while (is_hex ? is_hex_digit(*end) : is_digit(*end)) ++end;
    const auto value = parse_integer<std::uint64_t>({is_hex ? start + 2 : start, end}, is_hex ? 16 : 10);
    if (!value) throw Error(is_digit(*start) ? "a number does not fit 64 bits" : "expected a whole number");
    return {*value, end};
  }
};

}  // namespace profkit::callgrind
