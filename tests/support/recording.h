#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <string>
#include <vector>

namespace profkit {

struct Inode {
  std::uint64_t device = 0, number = 0, generation = 0;
  std::uint64_t offset = 0;  ///< Of the mapped part.
};

/// Makes up a perf.data file of cpu-clock samples with call chains. Every record is of the first thread of a process.
class Recording {
 public:
  Recording& name(std::uint64_t time, std::uint32_t process, const std::string& command);
  Recording& fork(std::uint64_t time, std::uint32_t process, std::uint32_t parent);
  Recording& map(std::uint64_t time, std::uint32_t process, std::uint64_t start, const std::string& path,
                 const Inode& inode = {});
  Recording& kernel(std::uint64_t start);
  /// A fact about the machine, such as 4 for its release and 6 for its architecture.
  Recording& feature(std::uint64_t number, const std::string& text);
  /// The chain is innermost first.
  Recording& sample(std::uint64_t time, std::uint32_t process, const std::vector<std::uint64_t>& chain);
  /// The same with an address of its own.
  Recording& sample_at(std::uint64_t address, bool is_in_kernel, std::uint64_t time, std::uint32_t process,
                       const std::vector<std::uint64_t>& chain);
  /// Of process 7, with the registers in `mask` and a copy of its stack. Then all samples must be such.
  Recording& copied_sample(std::uint64_t address, std::size_t word_size, std::uint64_t mask,
                           const std::vector<std::uint64_t>& registers, const std::string& stack);
  Recording& record(std::uint32_t type, const std::string& body = "", std::uint16_t misc = PERF_RECORD_MISC_USER);
  Recording& build_id(const std::string& path, const std::string& hex);

  std::string as_file() const;
  std::string as_pipe() const;
  const std::string& records() const { return records_; }

  static std::string words(const std::vector<std::uint64_t>& values);

 private:
  std::string records_, build_ids_;
  std::uint64_t register_mask_ = 0;
};

}  // namespace profkit
