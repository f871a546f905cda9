#include "formats/perf_data/sleeps.h"

namespace profkit::perf_data {

bool samples_every_switch(const Event& event) {
  const perf_event_attr& own = event.attributes;
  const bool counts_switches = (own.type == PERF_TYPE_SOFTWARE && own.config == PERF_COUNT_SW_CONTEXT_SWITCHES) ||
                               event.name.starts_with("sched:sched_switch");
  return counts_switches && own.freq == 0 && own.sample_period == 1;
}

void Sleeps::note_sample(std::int32_t thread, StackId stack, bool is_at_switch) {
  State& state = threads_[thread];
  has_samples_at_switches_ |= is_at_switch;
  // Another event can fire between that sample and the switch.
  if (state.is_at_switch && !is_at_switch) return;
  state.stack = stack;
  state.is_at_switch = is_at_switch;
}

void Sleeps::switch_out(std::int32_t thread, LabelSetId labels, std::uint64_t time) {
  State& state = threads_[thread];
  if (has_samples_at_switches_ && !state.is_at_switch) state.stack = StackId::none;  // its sample was lost
  state.labels = labels;
  state.left_at = time;
}

std::optional<Sleeps::Sleep> Sleeps::switch_in(std::int32_t thread, std::uint64_t time) {
  State& state = threads_[thread];
  const std::optional<std::uint64_t> left_at = std::exchange(state.left_at, std::nullopt);
  const bool is_at_switch = std::exchange(state.is_at_switch, false);
  if (!left_at || time <= *left_at || time > INT64_MAX) return std::nullopt;
  has_guessed_ |= !is_at_switch && state.stack != StackId::none;
  return Sleep{{state.stack, state.labels, static_cast<std::int64_t>(*left_at)}, time - *left_at};
}

std::vector<Sleeps::Sleep> Sleeps::wake_all(std::uint64_t time) {
  std::vector<Sleep> sleeps;
  for (const auto& [thread, state] : threads_) {
    if (const std::optional<Sleep> sleep = switch_in(thread, time)) sleeps.push_back(*sleep);
  }
  return sleeps;
}

void Sleeps::renumber(const Column<StackId, StackId>& new_ids) {
  for (auto& [thread, state] : threads_) state.stack = new_ids[state.stack];
}

}  // namespace profkit::perf_data
