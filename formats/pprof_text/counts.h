#pragma once

#include <optional>
#include <span>
#include <string>

#include "formats/common/stack_collector.h"

namespace profkit::pprof_text {

/// What the numbers before each stack mean, as a file's first lines say.
class Counts {
 public:
  enum class Kind { heap, jemalloc, contention, plain };

  /// Nothing if `line` begins none of these formats.
  static std::optional<Counts> for_header(std::string_view line);

  Kind kind() const { return kind_; }
  /// "cycles/second=2400000000". Returns whether it was a setting.
  bool read_setting(std::string_view line);
  /// Once all settings are read.
  void name_metrics(StackCollector& collector) const;
  /// With sampling undone, as pprof does it.
  void to_costs(std::string_view numbers, std::span<Cost> costs) const;

 private:
  explicit Counts(Kind kind) : kind_(kind) {}
  void unsample(Cost objects, Cost space, std::span<Cost> costs) const;

  Kind kind_;
  std::string name_;  // of a plain count
  Cost period_ = 1;   // in bytes, or in contentions
  Cost cycles_a_second_ = 0;
  bool has_allocations_ = false;
};

}  // namespace profkit::pprof_text
