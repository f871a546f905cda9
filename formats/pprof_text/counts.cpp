#include "formats/pprof_text/counts.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "libanalysis/support/text.h"

namespace profkit::pprof_text {
namespace {

/// "3: 4096 [ 7: 9216]"
template <std::size_t kCount>
std::optional<std::array<Cost, kCount>> numbers_in(std::string_view text) {
  constexpr std::string_view kBetween = " \t:[]";
  std::array<Cost, kCount> numbers{};
  for (Cost& number : numbers) {
    text.remove_prefix(std::min(text.find_first_not_of(kBetween), text.size()));
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc()) return std::nullopt;
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  }
  return text.find_first_not_of(kBetween) == std::string_view::npos ? std::optional(numbers) : std::nullopt;
}

template <std::size_t kCount>
std::array<Cost, kCount> required_numbers(std::string_view text) {
  const auto numbers = numbers_in<kCount>(text);
  if (!numbers) throw Error(fmt::format("expected {} for the stack", count_of(kCount, "number")));
  return *numbers;
}

Cost scaled(Cost cost, double factor) {
  constexpr double kLargest = 9e18;
  const double result = static_cast<double>(cost) * factor;
  if (!(std::abs(result) < kLargest)) throw_overflow();
  return static_cast<Cost>(result);
}

}  // namespace

std::optional<Counts> Counts::for_header(std::string_view line) {
  // heap profile: 3: 4096 [ 7: 9216] @ heap_v2/524288
  if (take_prefix(line, "heap profile:")) {
    const auto totals = numbers_in<4>(take_until(line, '@'));
    if (!totals) return std::nullopt;
    const auto [objects, space, all_objects, all_space] = *totals;
    Counts counts(Kind::heap);
    const std::string_view sampler = trim(take_until(line, '/'));
    // Go states twice its rate.
    counts.period_ = parse_integer<Cost>(line).value_or(1) / (sampler == "heap" ? 2 : 1);
    // tcmalloc's samples only repeat what is in use.
    counts.has_allocations_ = sampler == "heap" || sampler == "heapprofile" || (all_space != space && all_space != 0);
    return counts;
  }
  if (take_prefix(line, "heap_v2/")) {
    Counts counts(Kind::jemalloc);
    counts.period_ = parse_integer<Cost>(line).value_or(-1);
    return counts.period_ < 0 ? std::nullopt : std::optional(counts);
  }
  if (line.starts_with("--- contention") || line.starts_with("--- mutex:")) return Counts(Kind::contention);
  // goroutine profile: total 12
  Counts counts(Kind::plain);
  counts.name_ = take_word(line);
  return take_prefix(line, " profile: total ") && parse_integer<Cost>(line) ? std::optional(counts) : std::nullopt;
}

bool Counts::read_setting(std::string_view line) {
  // jemalloc's totals tell whether it counted all allocations.
  if (kind_ == Kind::jemalloc && take_prefix(line, "t*:")) has_allocations_ = required_numbers<4>(line).back() != 0;
  if (kind_ != Kind::contention || !contains(line, "=")) return kind_ == Kind::jemalloc && !line.starts_with('@');
  const std::string_view key = trim(take_until(line, '='));
  if (key == "cycles/second") cycles_a_second_ = required_numbers<1>(line).front();
  if (key == "sampling period") period_ = std::max<Cost>(required_numbers<1>(line).front(), 1);
  if (key == "format") throw Error("this is a setting of a Java profile");
  return true;
}

void Counts::name_metrics(StackCollector& collector) const {
  if (kind_ == Kind::plain) return static_cast<void>(collector.metric(name_, "count"));
  if (kind_ == Kind::contention) {
    collector.metric("contentions", "count");
    collector.metric("delay", "nanoseconds");
  } else {
    if (has_allocations_) collector.metric(kAllocObjects);
    if (has_allocations_) collector.metric(kAllocSpace);
    collector.metric(kInuseObjects);
    collector.metric(kInuseSpace);
    if (period_ > 1) collector.profile.metadata.period = {period_, "space", "bytes"};
  }
  collector.profile.metrics.default_name = collector.profile.metrics.stored.back().name;
}

/// An allocation is sampled with a chance that grows with its size.
void Counts::unsample(Cost objects, Cost space, std::span<Cost> costs) const {
  if (objects == 0 && space != 0) throw Error("it has bytes but no objects");
  if (period_ <= 1 || objects <= 0) return static_cast<void>(std::tie(costs[0], costs[1]) = std::pair(objects, space));
  const double usual_size = static_cast<double>(space) / static_cast<double>(objects);
  const double factor = space == 0 ? 0 : 1 / (1 - std::exp(-usual_size / static_cast<double>(period_)));
  costs[0] = scaled(objects, factor);
  costs[1] = scaled(space, factor);
}

void Counts::to_costs(std::string_view numbers, std::span<Cost> costs) const {
  constexpr double kSecond = 1e9;
  if (kind_ == Kind::plain) {
    costs[0] = required_numbers<1>(numbers).front();
  } else if (kind_ == Kind::contention) {
    const auto [cycles, count] = required_numbers<2>(numbers);
    costs[0] = multiply_cost(count, period_);
    costs[1] = cycles_a_second_ <= 0
                   ? cycles
                   : scaled(multiply_cost(cycles, period_), kSecond / static_cast<double>(cycles_a_second_));
  } else {
    const auto [objects, space, all_objects, all_space] = required_numbers<4>(numbers);
    if (has_allocations_) unsample(all_objects, all_space, costs);
    unsample(objects, space, costs.last(2));
  }
}

}  // namespace profkit::pprof_text
