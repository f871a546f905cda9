#pragma once

#include <absl/container/flat_hash_map.h>
#include <linux/perf_event.h>

#include <map>
#include <string>
#include <vector>

#include "formats/io/fields.h"

namespace profkit::perf_data {

/// The records that perf adds to the kernel's.
enum UserRecord : std::uint32_t {
  kAttribute = 64,
  kTracingData = 66,
  kBuildId = 67,
  kFinishedRound = 68,
  kTraceInfo = 70,
  kEventUpdate = 78,
  kFeature = 80,
  kCompressed = 81,
  kCompressedAligned = 83,
};

struct Event {
  perf_event_attr attributes{};
  std::string name;

  bool has(std::uint64_t field) const { return (attributes.sample_type & field) != 0; }
};

/// What a recording says about itself. A file has it in sections, and a pipe in records.
class Header {
 public:
  /// Reads the sections of a file, and returns where its records are. Its size is 0 if they are all that it has.
  std::pair<std::uint64_t, std::uint64_t> read_sections(int descriptor);
  void read_record(const perf_event_header& head, Fields fields);

  std::size_t event_with(std::uint64_t id) const;
  /// The event that a record of the kernel belongs to.
  std::size_t event_of(std::uint32_t type, std::string_view body) const;
  /// 0 if it has none.
  std::uint64_t time_of(std::uint32_t type, std::string_view body) const;

  std::vector<Event> events;
  std::map<std::string, std::string, std::less<>> build_ids;  ///< In hex, by path.
  std::string architecture, release;  ///< As uname gives them. Empty if the recording does not say.
  std::string command;

 private:
  void add_event(std::string_view attributes, std::string_view ids);
  void read_feature(std::uint64_t feature, Fields fields);
  void read_build_id(const perf_event_header& head, Fields fields);

  absl::flat_hash_map<std::uint64_t, std::size_t> event_of_id_;
};

/// Throws, saying how perf itself can read it.
[[noreturn]] void refuse(std::string_view what, std::string_view options = "");

}  // namespace profkit::perf_data
