#include "formats/perf_data/sample.h"

#include <bit>

#include "formats/common/perf_events.h"

namespace profkit::perf_data {
namespace {

void read_counters(std::uint64_t format, Fields& fields, std::vector<SampleRecord::Reading>& readings) {
  constexpr std::uint64_t kLost = 1 << 4;
  const auto word_if = [&](std::uint64_t field) { return (format & field) != 0 ? fields.u64() : 0; };
  const bool is_group = (format & PERF_FORMAT_GROUP) != 0;
  const std::uint64_t first = fields.u64();
  word_if(PERF_FORMAT_TOTAL_TIME_ENABLED);
  word_if(PERF_FORMAT_TOTAL_TIME_RUNNING);
  for (std::uint64_t count = is_group ? first : 1; count > 0; --count) {
    const std::uint64_t value = is_group ? fields.u64() : first;
    readings.push_back({word_if(PERF_FORMAT_ID), value});
    word_if(kLost);
  }
}

/// The DWARF number of a register in perf's list.
std::optional<std::size_t> number_of(std::size_t bit, Architecture architecture) {
  if (architecture == Architecture::aarch64) return bit;
  if (architecture == Architecture::arm) {
    // A 64-bit kernel has the last three in the places of its own.
    if (bit == Registers::aarch64_lr) return Registers::arm_lr;
    if (bit == Registers::aarch64_sp) return Registers::arm_sp;
    if (bit == Registers::aarch64_pc) return Registers::arm_pc;
    return bit <= Registers::arm_pc ? std::optional(bit) : std::nullopt;
  }
  using enum Registers::Name;
  // The seven after rip are the flags and the segments.
  static constexpr std::optional<std::size_t> kOrder[] = {rax, rbx, rcx, rdx, rsi, rdi, rbp, rsp, rip, {},  {},  {},
                                                          {},  {},  {},  {},  r8,  r9,  r10, r11, r12, r13, r14, r15};
  return bit < std::size(kOrder) ? kOrder[bit] : std::nullopt;
}

}  // namespace

SampleRecord::SampleRecord(const Event& event, std::string_view body) {
  const perf_event_attr& attributes = event.attributes;
  Fields fields(body);
  const auto word_if = [&](std::uint64_t field) { return event.has(field) ? fields.u64() : 0; };
  word_if(PERF_SAMPLE_IDENTIFIER);
  address = word_if(PERF_SAMPLE_IP);
  if (event.has(PERF_SAMPLE_TID)) {
    process = fields.id();
    thread = fields.id();
  }
  time = word_if(PERF_SAMPLE_TIME);
  word_if(PERF_SAMPLE_ADDR);
  word_if(PERF_SAMPLE_ID);
  word_if(PERF_SAMPLE_STREAM_ID);
  if (event.has(PERF_SAMPLE_CPU)) cpu = static_cast<std::uint32_t>(fields.u64());
  period = event.has(PERF_SAMPLE_PERIOD) ? fields.u64() : attributes.sample_period;
  if (event.has(PERF_SAMPLE_READ)) read_counters(attributes.read_format, fields, readings);
  if (event.has(PERF_SAMPLE_CALLCHAIN)) chain = fields.bytes(fields.u64(), 8);
  if (event.has(PERF_SAMPLE_RAW) && event.name == perf_script::kOffCpuEvent) {
    read_off_cpu(fields.bytes(fields.u32()));
    return;
  }
  if (!event.has(PERF_SAMPLE_REGS_USER)) return;
  if (event.has(PERF_SAMPLE_RAW)) fields.bytes(fields.u32());
  if (event.has(PERF_SAMPLE_BRANCH_STACK)) {
    constexpr std::uint64_t kIndex = 1 << 17, kCounters = 1 << 19;
    const std::uint64_t count = fields.u64();
    if ((attributes.branch_sample_type & kIndex) != 0) fields.u64();
    fields.bytes(count, (attributes.branch_sample_type & kCounters) != 0 ? 32 : 24);
  }
  register_kind = fields.u64();
  if (register_kind != PERF_SAMPLE_REGS_ABI_NONE)
    registers = fields.bytes(static_cast<std::uint64_t>(std::popcount(attributes.sample_regs_user)), 8);
  if (event.has(PERF_SAMPLE_STACK_USER)) stack = fields.bytes(fields.u64());
  if (!stack.empty()) stack = stack.substr(0, fields.u64());
}

void SampleRecord::read_off_cpu(std::string_view raw) {
  Fields fields(raw);
  process = fields.id();
  thread = fields.id();
  period = fields.u64();
  chain = fields.bytes(fields.u64(), sizeof(std::uint64_t));
  address = 0;
}

std::optional<Registers> registers_of(const Event& event, const SampleRecord& sample, std::string_view machine) {
  const bool is_narrow = sample.register_kind != PERF_SAMPLE_REGS_ABI_64;
  const bool is_x86 = machine.empty() || machine == "x86_64";
  if (is_x86 ? is_narrow : !machine.starts_with("arm") && !machine.starts_with("aarch64")) return std::nullopt;
  Registers result{.architecture =
                       is_x86 ? Architecture::x86_64 : (is_narrow ? Architecture::arm : Architecture::aarch64)};
  const std::uint64_t mask = event.attributes.sample_regs_user;
  Fields fields(sample.registers);
  for (std::size_t bit = 0; bit < Registers::kMost; ++bit) {
    if ((mask >> bit & 1) == 0) continue;
    const std::uint64_t value = fields.u64();
    if (const std::optional<std::size_t> number = number_of(bit, result.architecture)) result.values[*number] = value;
  }
  return result;
}

}  // namespace profkit::perf_data
