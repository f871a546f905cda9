#include "tests/support/recording.h"

#include <sys/sysmacros.h>

namespace profkit {
namespace {

template <typename Value>
std::string bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

std::string padded(const std::string& text) { return text + std::string(8 - text.size() % 8, '\0'); }
std::uint64_t both(std::uint64_t low, std::uint64_t high) { return high << 32 | low; }

std::string with_header(std::uint32_t type, std::uint16_t misc, const std::string& body) {
  return bytes_of(perf_event_header{type, misc, static_cast<std::uint16_t>(8 + body.size())}) + body;
}

std::string attributes(std::uint64_t register_mask) {
  perf_event_attr event{.type = PERF_TYPE_SOFTWARE, .size = sizeof(perf_event_attr), .config = PERF_COUNT_SW_CPU_CLOCK};
  event.sample_period = 1000;
  event.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN;
  if (register_mask != 0) event.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  event.sample_regs_user = register_mask;
  event.sample_id_all = 1;
  event.context_switch = 1;
  return bytes_of(event);
}

}  // namespace

std::string Recording::words(const std::vector<std::uint64_t>& values) {
  std::string bytes;
  for (const std::uint64_t value : values) bytes += bytes_of(value);
  return bytes;
}

Recording& Recording::record(std::uint32_t type, const std::string& body, std::uint16_t misc) {
  records_ += with_header(type, misc, body);
  return *this;
}

Recording& Recording::name(std::uint64_t time, std::uint32_t process, const std::string& command) {
  return record(PERF_RECORD_COMM, words({both(process, process)}) + padded(command) + words({0, time}));
}

Recording& Recording::fork(std::uint64_t time, std::uint32_t process, std::uint32_t parent) {
  return record(PERF_RECORD_FORK, words({both(process, parent), both(process, parent), time, 0, time}));
}

Recording& Recording::map(std::uint64_t time, std::uint32_t process, std::uint64_t start, const std::string& path,
                          const Inode& inode) {
  const std::uint64_t device = both(major(inode.device), minor(inode.device));
  return record(PERF_RECORD_MMAP2, words({both(process, process), start, 0x10000, inode.offset, device, inode.number,
                                          inode.generation, 0}) +
                                       padded(path) + words({0, time}));
}

Recording& Recording::sample(std::uint64_t time, std::uint32_t process, const std::vector<std::uint64_t>& chain) {
  const bool is_in_kernel = chain.at(0) == PERF_CONTEXT_KERNEL;
  return sample_at(chain.at(is_in_kernel ? 1 : 0), is_in_kernel, time, process, chain);
}

Recording& Recording::sample_at(std::uint64_t address, bool is_in_kernel, std::uint64_t time, std::uint32_t process,
                                const std::vector<std::uint64_t>& chain) {
  return record(PERF_RECORD_SAMPLE,
                words({address, both(process, process), time, chain.size() + 1, PERF_CONTEXT_USER}) + words(chain),
                is_in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
}

Recording& Recording::copied_sample(std::uint64_t address, std::size_t word_size, std::uint64_t mask,
                                    const std::vector<std::uint64_t>& registers, const std::string& stack) {
  constexpr std::uint64_t kProcess = 7, kTime = 2;
  register_mask_ = mask;
  const std::uint64_t kind = word_size == sizeof(std::uint64_t) ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32;
  return record(PERF_RECORD_SAMPLE, words({address, both(kProcess, kProcess), kTime, 0, kind}) + words(registers) +
                                        words({padded(stack).size()}) + padded(stack) + words({stack.size()}));
}

Recording& Recording::kernel(std::uint64_t start) {
  return record(PERF_RECORD_MMAP,
                words({~0U, start, 0x1000000, start}) + padded("[kernel.kallsyms]_text") + words({0, 0}),
                PERF_RECORD_MISC_KERNEL);
}

Recording& Recording::feature(std::uint64_t number, const std::string& text) {
  constexpr std::uint32_t kFeature = 80;
  const std::string body = padded("size" + text).substr(4);
  return record(kFeature, words({number}) + bytes_of(static_cast<std::uint32_t>(body.size())) + body);
}

Recording& Recording::build_id(const std::string& path, const std::string& hex) {
  std::string body(4 + 24, '\0');
  for (std::size_t i = 0; i + 1 < hex.size(); i += 2)
    body[4 + i / 2] = static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
  build_ids_ += with_header(0, PERF_RECORD_MISC_USER, body + padded(path));
  return *this;
}

std::string Recording::as_file() const {
  constexpr std::uint64_t kHeaderSize = 104, kBuildIdFeature = 1 << 2;
  const std::string event = attributes(register_mask_) + words({0, 0});
  const std::uint64_t start = kHeaderSize + event.size();
  return "PERFILE2" +
         words({kHeaderSize, event.size(), kHeaderSize, event.size(), start, records_.size(), 0, 0, kBuildIdFeature, 0,
                0, 0}) +
         event + records_ + words({start + records_.size() + 16, build_ids_.size()}) + build_ids_;
}

std::string Recording::as_pipe() const {
  return "PERFILE2" + words({16}) + with_header(64, 0, attributes(register_mask_)) + records_;
}

}  // namespace profkit
