#pragma once

#include <absl/container/node_hash_map.h>

#include <deque>
#include <optional>

#include "formats/native/symbolizer.h"
#include "formats/native/unwinder.h"
#include "formats/perf_data/header.h"
#include "libanalysis/model/ids.h"

namespace profkit::perf_data {

/// A binary, and where its names come from.
struct Code : Binary {
  enum class Kind { file, run_time, kernel, module };

  Code(std::string path, std::string build_id, std::string root, Kind own_kind)
      : Binary(std::move(path), std::move(build_id), std::move(root)), kind(own_kind) {}

  Kind kind;
};

/// An address in a sample's stack.
struct RawFrame {
  const AddressSpace* space;
  std::uint64_t address;
  bool is_return;
  bool operator==(const RawFrame&) const = default;
};

struct Thread {
  std::int32_t process = -1;
  std::string command;
  std::shared_ptr<AddressSpace> space;
  bool has_ended = false;
  // What the reader remembers of its last sample.
  std::optional<LabelSetId> labels{};
  std::vector<std::pair<RawFrame, StackId>> stack{};  ///< Outermost first.
  std::uint64_t version = 0;
};

/// The recorded machine's threads and their code, as of the last record.
class Machine {
 public:
  Machine(const Header& header, std::string root) : header_(header), kernel_{.root = std::move(root)} {}

  /// Passes over the records that change nothing.
  void apply(const perf_event_header& head, Fields fields);

  Thread& thread(std::int32_t process, std::int32_t id);
  const AddressSpace& kernel_space() const { return kernel_space_; }
  const Kernel& kernel() const { return kernel_; }
  /// Counts the changes to any address space.
  std::uint64_t version() const { return version_; }

 private:
  void map(const perf_event_header& head, Fields fields);
  void fork(const perf_event_header& head, Fields fields);
  void end_thread(Fields fields);
  Code* code(std::string_view path, std::string build_id, Code::Kind kind);

  const Header& header_;
  Kernel kernel_;
  AddressSpace kernel_space_;
  absl::node_hash_map<std::int32_t, Thread> threads_;
  std::deque<std::int32_t> ended_;
  std::map<std::pair<std::string, std::string>, Code> code_;
  std::uint64_t version_ = 0;
};

}  // namespace profkit::perf_data
