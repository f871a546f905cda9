#pragma once

#include <absl/container/node_hash_map.h>

#include <deque>
#include <map>
#include <optional>

#include "formats/native/code.h"
#include "formats/perf_data/header.h"
#include "libanalysis/model/ids.h"

namespace profkit::perf_data {

/// A process's jit-PID.dump.
struct JitCode {
  Code* code = nullptr;
  std::uint64_t clock_lead = 0;  ///< Of the recording's clock over the file's.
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
  /// `end_time` is that of Origin.
  Machine(const Header& header, std::string root, std::int64_t end_time)
      : header_(header), kernel_{.root = std::move(root)}, end_time_(end_time) {}

  /// Passes over the records that change nothing.
  void apply(const perf_event_header& head, Fields fields);

  Thread& thread(std::int32_t process, std::int32_t id);
  /// Null if the process has written none.
  const JitCode* jit_code(std::int32_t process) const {
    const auto found = jit_code_.find(process);
    return found == jit_code_.end() ? nullptr : &found->second;
  }
  const AddressSpace& kernel_space() const { return kernel_space_; }
  const Kernel& kernel() const { return kernel_; }
  /// Counts the changes to any address space.
  std::uint64_t version() const { return version_; }

 private:
  void map(const perf_event_header& head, Fields fields);
  void fork(const perf_event_header& head, Fields fields);
  void end_thread(Fields fields);
  void add_kernel_function(Fields fields);
  void add_jit_dump(std::int32_t process, std::string_view path, std::uint64_t time);
  Code* code(std::string_view path, std::string build_id, Code::Kind kind, Origin origin = {});
  System system() const { return {header_.release, header_.architecture}; }

  const Header& header_;
  Kernel kernel_;
  std::int64_t end_time_;
  AddressSpace kernel_space_;
  absl::node_hash_map<std::int32_t, Thread> threads_;
  std::deque<std::int32_t> ended_;
  std::map<std::int32_t, JitCode> jit_code_;
  std::map<std::tuple<std::string, std::string, std::uint64_t, std::uint64_t>, Code> code_;  // by path, id and inode
  std::uint64_t version_ = 0;
};

}  // namespace profkit::perf_data
