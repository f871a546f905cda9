#include "libanalysis/support/units.h"

#include <fmt/format.h>

#include <cmath>

#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr Unit kUnits[] = {
    {"nanoseconds nanosecond ns", Dimension::time, 1},
    {"10ns", Dimension::time, 10},
    {"microseconds microsecond us usec µs μs", Dimension::time, 1'000},
    {"milliseconds millisecond ms msec", Dimension::time, 1'000'000},
    {"seconds second s sec", Dimension::time, 1'000'000'000},
    {"hours hour hr", Dimension::time, 3'600'000'000'000},
    {"bytes byte B", Dimension::size, 1},
    {"kilobytes kilobyte kB KB kb", Dimension::size, 1 << 10},
    {"megabytes megabyte MB mb", Dimension::size, 1 << 20},
    {"gigabytes gigabyte GB gb", Dimension::size, 1 << 30},
    {"samples count", Dimension::count, 1},

};

}  // namespace

const Unit* find_unit(std::string_view name) {
  for (const Unit& unit : kUnits) {
    for (std::string_view names = unit.names; !names.empty();) {
      if (take_word(names) == name) return &unit;
    }
  }
  return nullptr;
}

bool is_time(std::string_view unit) {
  const Unit* const known = find_unit(unit);
  return known != nullptr && known->dimension == Dimension::time;
}

bool is_time_or_size(std::string_view unit) {
  const Unit* const known = find_unit(unit);
  return known != nullptr && known->dimension != Dimension::count;
}

std::string readable_amount(std::int64_t amount, std::string_view unit) {
  return is_time_or_size(unit) ? in_human_units(static_cast<double>(amount), unit) : with_commas(amount);
}

std::string readable_amount(double amount, std::string_view unit) {
  return is_time_or_size(unit) ? in_human_units(amount, unit) : with_commas(std::llround(amount));
}

std::string in_human_units(double amount, std::string_view unit_name) {
  constexpr std::string_view kSuffixes[][6] = {
      {" ns", " µs", " ms", " s"}, {" B", " kB", " MB", " GB", " TB", " PB"}, {"", " k", " M", " G", " T", " P"}};
  const Unit* unit = find_unit(unit_name);
  const Dimension dimension = unit != nullptr ? unit->dimension : Dimension::count;
  const auto& suffixes = kSuffixes[static_cast<int>(dimension)];
  amount *= unit != nullptr ? static_cast<double>(unit->size) : 1;
  if (amount == 0 || (dimension == Dimension::count && std::abs(amount) < 100'000))
    return with_commas(std::llround(amount));
  std::size_t step = 0;
  for (; std::abs(amount) >= 999.5 && step + 1 < std::size(suffixes) && !suffixes[step + 1].empty(); ++step)
    amount /= 1000;
  const int decimals = step == 0 || std::abs(amount) >= 99.95 ? 0 : (std::abs(amount) >= 9.995 ? 1 : 2);
  return fmt::format("{:.{}f}{}", amount, decimals, suffixes[step]);
}

}  // namespace profkit
