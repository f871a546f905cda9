#pragma once

#include <map>
#include <optional>

#include "formats/perf_data/header.h"
#include "libanalysis/model/stacks.h"

namespace profkit::perf_data {

/// Whether the event has a sample each time that a thread leaves its CPU.
bool samples_every_switch(const Event& event);

/// Follows the threads of `perf record --switch-events` off their CPUs and back. Such a record has no stack. That comes
/// from a sample taken at the switch, and in a recording without those from the thread's last sample, as a guess.
class Sleeps {
 public:
  struct Sleep {
    Sample sample;  ///< At its start. The stack is empty if it is not known.
    std::uint64_t nanoseconds;
  };

  void note_sample(std::int32_t thread, StackId stack, bool is_at_switch);
  void switch_out(std::int32_t thread, LabelSetId labels, std::uint64_t time);
  std::optional<Sleep> switch_in(std::int32_t thread, std::uint64_t time);
  /// Those that last until the end.
  std::vector<Sleep> wake_all(std::uint64_t time);

  void renumber(const Column<StackId, StackId>& new_ids);
  bool has_guessed() const { return has_guessed_; }

 private:
  struct State {
    StackId stack{};
    bool is_at_switch = false;
    LabelSetId labels{};
    std::optional<std::uint64_t> left_at{};
  };

  std::map<std::int32_t, State> threads_;
  bool has_samples_at_switches_ = false;
  bool has_guessed_ = false;
};

}  // namespace profkit::perf_data
