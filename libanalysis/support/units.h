#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace profkit {

inline constexpr std::int64_t kMillisecond = 1'000'000;  ///< In nanoseconds.

enum class Dimension { time, size, count };

struct Unit {
  std::string_view names;  ///< Separated by blanks.
  Dimension dimension;
  std::int64_t size;  ///< In nanoseconds or bytes.
};

/// Null if it is not known.
const Unit* find_unit(std::string_view name);

bool is_time(std::string_view unit);

/// A time or size as in_human_units() has it, and any other amount with all its digits.
std::string readable_amount(double amount, std::string_view unit);
std::string readable_amount(std::int64_t amount, std::string_view unit);
bool is_time_or_size(std::string_view unit);

/// About three digits: "1.25 s", "48.0 MB", "3.09 G".
std::string in_human_units(double amount, std::string_view unit);

}  // namespace profkit
