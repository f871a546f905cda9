#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <string>
#include <vector>

namespace profkit {

/// Makes up a perf.data file of cpu-clock samples with call chains. Every record is of the first thread of a process.
class Recording {
 public:
  Recording& name(std::uint64_t time, std::uint32_t process, const std::string& command);
  Recording& fork(std::uint64_t time, std::uint32_t process, std::uint32_t parent);
  Recording& map(std::uint64_t time, std::uint32_t process, std::uint64_t start, const std::string& path);
  /// The chain is innermost first.
  Recording& sample(std::uint64_t time, std::uint32_t process, const std::vector<std::uint64_t>& chain);
  Recording& record(std::uint32_t type, const std::string& body = "", std::uint16_t misc = PERF_RECORD_MISC_USER);
  Recording& build_id(const std::string& path, const std::string& hex);

  std::string as_file() const;
  std::string as_pipe() const;
  const std::string& records() const { return records_; }

  static std::string words(const std::vector<std::uint64_t>& values);

 private:
  std::string records_, build_ids_;
};

}  // namespace profkit
