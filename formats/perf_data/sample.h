#pragma once

#include <optional>

#include "formats/native/unwinder.h"
#include "formats/perf_data/header.h"

namespace profkit::perf_data {

struct SampleRecord {
  SampleRecord(const Event& event, std::string_view body);

  /// Newer versions of perf put the blocked thread of --off-cpu, its time and its stack into the raw data.
  void read_off_cpu(std::string_view raw);

  /// A counter's value so far, read when the sample was taken.
  struct Reading {
    std::uint64_t id, value;
  };

  std::uint64_t address = 0, time = 0, period = 0;
  std::int32_t process = -1, thread = -1;
  std::optional<std::uint32_t> cpu;
  std::vector<Reading> readings;
  std::string_view chain;  ///< Words, innermost first: addresses, and marks for whose they are.
  std::uint64_t register_kind = PERF_SAMPLE_REGS_ABI_NONE;
  std::string_view registers;
  std::string_view stack;
};

/// As far as the sample has them. `machine` is what uname called the recorded one. Nothing for another architecture.
std::optional<Registers> registers_of(const Event& event, const SampleRecord& sample, std::string_view machine);

}  // namespace profkit::perf_data
