#include <fmt/format.h>

#include "formats/common/perf_events.h"
#include "formats/common/stack_collector.h"
#include "formats/common/time_span.h"
#include "formats/native/abi.h"
#include "formats/perf_data/addresses.h"
#include "formats/perf_data/perf_data.h"
#include "formats/perf_data/records.h"
#include "formats/perf_data/sample.h"
#include "formats/perf_data/sleeps.h"
#include "libanalysis/model/truncated_stacks.h"
#include "libanalysis/support/text.h"

namespace profkit::perf_data {
namespace {

constexpr std::uint32_t kDeferredChain = 22;

class Reader {
 public:
  Reader(Input& input, const ReadOptions& options)
      : input_(input), options_(options), machine_(header_, options.symfs, modification_time(input.path())) {
    guesses_.map({0, 1, 0, &guess_});
  }

  Profile read() && {
    read_records(input_, header_, [&](const perf_event_header& head, std::string_view body) { take(head, body); });
    add_metrics();
    if (profile_.metrics.stored.empty()) profile_.metrics.intern(kSamplesUnit, kSamplesUnit);
    stacks_.samples.widen(profile_.metrics.stored.size());
    finish_sleeps();
    addresses_.flush(stacks_.table);
    profile_.body = std::move(stacks_);
    name_addresses();
    mark_truncated_stacks(profile_, cut_off_);
    merge_equal_samples(*profile_.stacks());

    const std::vector<Cost> totals = profile_.totals();
    const auto first_used = std::find_if(totals.begin(), totals.end(), [](Cost total) { return total != 0; });
    if (first_used != totals.begin() && first_used != totals.end())
      profile_.metrics.default_name =
          profile_.metrics.stored[static_cast<std::size_t>(first_used - totals.begin())].name;
    events_.warn_of_outliers(profile_, input_);
    profile_.metadata.command = header_.command;
    profile_.metadata.duration = span_.duration();
    if (const std::uint64_t lost = std::max(lost_records_, lost_samples_); lost > 0) {
      // A few in a thousand are within any sampled profile's noise.
      constexpr std::uint64_t kSamplesForEachLoss = 200;
      if (lost > sample_count_ / kSamplesForEachLoss) profile_.metadata.provenance.is_incomplete = true;
      profile_.metadata.comments.push_back(fmt::format("perf lost {}", count_of(lost, "record")));
      input_.warn(0, profile_.metadata.comments.back() +
                         ", so costs are too low; record with a larger --mmap-pages or a lower -F");
    }
    return std::move(profile_);
  }

 private:
  void name_addresses() {
    AddressFrames frames(profile_.symbols, addresses_.all(), options_, machine_.kernel());
    for (const auto& [problem, paths] : frames.problems)
      input_.warn(0, fmt::format("no symbols for {}: {}", list_of_paths(paths), problem));
    const auto push_frames = [&](StackTableBuilder& table, StackId parent, FrameId number) {
      return frames.push(table, parent, row_of(number));
    };
    const Column<StackId, StackId> named = rewrite_stacks(*profile_.stacks(), push_frames);
    frames.finish(profile_.stacks()->table);
    for (StackId& stack : cut_off_) stack = named[stack];
  }

  void take(const perf_event_header& head, std::string_view body) {
    Fields fields(body);
    if (head.type == PERF_RECORD_SAMPLE) {
      add_sample(head, body);
    } else if (head.type == PERF_RECORD_LOST) {
      fields.u64();
      lost_records_ += fields.u64();
    } else if (head.type == PERF_RECORD_LOST_SAMPLES) {
      lost_samples_ += fields.u64();  // perf counts the same losses again here
    } else if (head.type == PERF_RECORD_SWITCH || head.type == PERF_RECORD_SWITCH_CPU_WIDE) {
      add_switch(head, body);
    } else if (head.type == kDeferredChain) {
      refuse("deferred call chains");
    } else {
      machine_.apply(head, fields);
    }
  }

  void add_metrics() {
    while (event_ids_.size() < header_.events.size()) {
      const Event& event = header_.events[event_ids_.size()];
      const bool is_dummy =
          event.attributes.type == PERF_TYPE_SOFTWARE && event.attributes.config == PERF_COUNT_SW_DUMMY;
      event_ids_.push_back(is_dummy ? std::nullopt : std::optional(events_.add(profile_.metrics, event.name, true)));
      stacks_.samples.widen(profile_.metrics.stored.size());
      has_switches_ |= event.attributes.context_switch != 0;
      has_off_cpu_event_ |= event.name == perf_script::kOffCpuEvent;
    }
  }

  void add_switch(const perf_event_header& head, std::string_view body) {
    add_metrics();
    const std::uint64_t time = header_.time_of(head.type, body);
    if (has_off_cpu_event_ || time == 0 || !header_.events[header_.event_of(head.type, body)].has(PERF_SAMPLE_TID))
      return;
    Fields fields(body);
    if (head.type == PERF_RECORD_SWITCH_CPU_WIDE) fields.u64();  // the other thread
    const std::int32_t process = fields.id(), id = fields.id();
    if (id <= 0) return;  // an idle CPU, or a thread that is gone
    note_time(time);

    Thread& thread = machine_.thread(process, id);
    if ((head.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0) {
      if (!thread.has_ended) sleeps_.switch_out(id, labels_of(thread, id, std::nullopt), time);
    } else if (const std::optional<Sleeps::Sleep> sleep = sleeps_.switch_in(id, time)) {
      add_sleep(*sleep);
    }
  }

  void add_sleep(Sleeps::Sleep sleep) {
    if (!sleep_column_) sleep_column_ = profile_.metrics.intern(perf_script::kOffCpuEvent, "nanoseconds");
    stacks_.samples.widen(profile_.metrics.stored.size());
    Sample& sample = sleep.sample;
    if (sample.stack == StackId::none) sample.stack = addresses_.push(stacks_.table, StackId::none, {});
    if (!options_.detail.times) sample.time = Sample::kNoTime;
    stacks_.samples.add(sample)[*sleep_column_] = static_cast<Cost>(sleep.nanoseconds);
  }

  void finish_sleeps() {
    for (const Sleeps::Sleep& sleep : sleeps_.wake_all(now_)) add_sleep(sleep);
    if (!sleep_column_ || !sleeps_.has_guessed()) return;
    Metric& metric = profile_.metrics.stored[*sleep_column_];
    metric.name += kEstimatedEnding;
    metric.description = "on each thread's last sample; for the true stacks, also record -e context-switches/period=1/";
  }

  void note_time(std::uint64_t time) {
    now_ = time;
    if (time > 0 && time <= INT64_MAX) span_.add(static_cast<std::int64_t>(time));
  }

  void add_sample(const perf_event_header& head, std::string_view body) {
    ++sample_count_;
    add_metrics();
    compact_if_large();
    const std::size_t index = header_.event_of(head.type, body);
    const Event& event = header_.events[index];
    const SampleRecord record(event, body);
    Thread& thread = machine_.thread(record.process, record.thread);
    note_time(record.time);
    Sample sample{stack_of(head, event, record, thread), labels_of(thread, record.thread, record.cpu)};
    if (has_switches_) sleeps_.note_sample(record.thread, sample.stack, samples_every_switch(event));
    if (options_.detail.times && record.time > 0 && record.time <= INT64_MAX)
      sample.time = static_cast<std::int64_t>(record.time);
    if (record.readings.empty()) return add_cost_of(index, sample, record.period);
    for (const auto& [id, value] : record.readings) {
      const std::uint64_t period =
          value - std::exchange(readings_[{id, event.attributes.inherit ? record.thread : 0}], value);
      if (period != 0) add_cost_of(header_.event_with(id), sample, period);
    }
  }

  /// Naming the addresses merges equal stacks anyway, so until then that is done only to bound the memory.
  void compact_if_large() {
    constexpr std::size_t kFreeRows = 1 << 22;
    const auto size = [&] { return stacks_.table.size() + 4 * stacks_.samples.size(); };
    if (size() < 2 * compacted_size_ + kFreeRows) return;
    addresses_.flush(stacks_.table);
    const auto moved = rewrite_stacks(
        stacks_, [](StackTableBuilder& table, StackId parent, FrameId frame) { return table.push(parent, frame); });
    for (StackId& stack : cut_off_) stack = moved[stack];
    sort_unique(cut_off_);
    sleeps_.renumber(moved);
    merge_equal_samples(stacks_);
    compacted_size_ = size();
    ++compactions_;
  }

  void add_cost_of(std::size_t event, const Sample& sample, std::uint64_t period) {
    const std::optional<perf_script::Events::Id>& id = event_ids_[event];
    if (!id) return;
    if (static_cast<Cost>(period) < 0) throw Error("its period does not fit 63 bits");
    events_.count(*id, static_cast<Cost>(period), stacks_.samples.add(sample));
  }

  LabelSetId labels_of(Thread& thread, std::int32_t id, std::optional<std::uint32_t> cpu) {
    const bool has_cpu = options_.detail.labels && cpu;
    if (thread.labels && !has_cpu) return *thread.labels;
    ThreadText text{thread.command};
    if (thread.process >= 0) text.process = thread.process;
    if (id >= 0) text.id = id;
    text.cpu = cpu;
    const LabelSetId labels = intern_thread(profile_.symbols, text, options_.detail);
    if (!has_cpu) thread.labels = labels;
    return labels;
  }

  StackId stack_of(const perf_event_header& head, const Event& event, const SampleRecord& record, Thread& thread) {
    const AddressSpace& user = *thread.space;
    const auto space_of = [&](bool is_kernel, bool is_user) {
      return is_kernel ? &machine_.kernel_space() : is_user ? &user : &nowhere_;
    };
    const int mode = head.misc & PERF_RECORD_MISC_CPUMODE_MASK;
    const AddressSpace* const own_space = space_of(mode == PERF_RECORD_MISC_KERNEL, mode == PERF_RECORD_MISC_USER);
    const AddressSpace* space = own_space;
    path_.clear();
    bool is_return = false;
    for (Fields chain(record.chain); !chain.rest().empty();) {
      const std::uint64_t word = chain.u64();
      if (word >= PERF_CONTEXT_MAX) {
        space = space_of(word == PERF_CONTEXT_KERNEL, word == PERF_CONTEXT_USER);
        is_return = false;
      } else {
        *path_.extend(1) = {space, word, std::exchange(is_return, true)};
      }
    }
    bool is_whole = path_.size() != (event.attributes.sample_max_stack != 0 ? event.attributes.sample_max_stack
                                                                            : perf_script::kDefaultMaxStack);
    const bool has_registers = record.register_kind != PERF_SAMPLE_REGS_ABI_NONE;
    if (has_registers && event.has(PERF_SAMPLE_STACK_USER) &&
        (event.attributes.exclude_callchain_user || record.chain.empty())) {
      is_whole = add_unwound(event, record, user);
    } else if (has_registers) {
      add_leafs_caller(event, record, user);
    }
    if (path_.empty() || record.address != 0) end_path_at({own_space, record.address, false});
    const StackId stack = push_path(thread);
    if (!is_whole) cut_off_.push_back(stack);
    return stack;
  }

  /// Self cost goes by the sample's own address. A chain can leave out the kernel's frames, or begin a little later.
  void end_path_at(const RawFrame& own) {
    if (!path_.empty() && path_[0].space == own.space) {
      path_[0].address = own.address;
      return;
    }
    const AddressSpace* const kernel = &machine_.kernel_space();
    std::vector<RawFrame> callers(path_.begin(), path_.end());
    if (own.space != kernel && own.space != &nowhere_) {
      std::erase_if(callers, [&](const RawFrame& frame) { return frame.space == kernel; });
      if (!callers.empty()) callers.erase(callers.begin());
    } else if (own.space == &nowhere_ && !callers.empty()) {
      return;
    }
    path_.clear();
    path_.push_back(own);
    path_.append(callers.data(), callers.size());
  }

  bool add_unwound(const Event& event, const SampleRecord& record, const AddressSpace& space) {
    const std::optional<Registers> registers = registers_of(event, record, header_.architecture);
    if (!registers) {
      const bool is_narrow = record.register_kind != PERF_SAMPLE_REGS_ABI_64;
      refuse(fmt::format("stack copies from {}{}", is_narrow ? "a 32-bit process on " : "",
                         excerpt(header_.architecture)));
    }
    const Abi& abi = kAbis[row_of(registers->architecture)];
    if (registers->values[abi.stack_pointer] == 0 || registers->values[abi.program_counter] == 0) return false;
    unwound_.clear();
    const bool is_whole = unwind(space, *registers, record.stack, unwound_, {options_.scans_stacks});
    for (const std::uint64_t address : unwound_) {
      path_.push_back(address == kGuessMark ? RawFrame{&guesses_, 0, false} : RawFrame{&space, address, false});
      profile_.metadata.provenance.has_estimated_paths |= address == kGuessMark;
    }
    return is_whole;
  }

  /// On AArch64 perf records the link register, since a function that calls nothing need not join the chain.
  void add_leafs_caller(const Event& event, const SampleRecord& record, const AddressSpace& space) {
    std::optional<Registers> registers = registers_of(event, record, header_.architecture);
    const auto leaf = static_cast<std::size_t>(std::ranges::find(path_, &space, &RawFrame::space) - path_.begin());
    if (!registers || registers->architecture != Architecture::aarch64 || leaf == path_.size()) return;
    registers->values[Registers::aarch64_pc] = path_[leaf].address;
    const std::optional<std::uint64_t> caller = return_in_link_register(space, *registers);
    if (!caller) return;
    path_.push_back({&space, *caller, true});
    std::rotate(path_.begin() + leaf + 1, path_.end() - 1, path_.end());
  }

  /// A thread's stack mostly begins like its last one.
  StackId push_path(Thread& thread) {
    auto& known = thread.stack;
    if (const std::uint64_t version = machine_.version() + compactions_;
        std::exchange(thread.version, version) != version)
      known.clear();
    // Other code may have come to the same addresses.
    const JitCode* const jit = machine_.jit_code(thread.process);
    if (jit != nullptr) known.clear();
    const RawFrame* next = path_.end();
    std::size_t shared = 0;
    for (; shared < known.size() && next != path_.begin() && known[shared].first == next[-1]; --next) ++shared;
    known.resize(shared);
    while (next != path_.begin()) {
      const CodeAddress own = code_at(*--next, jit);
      known.emplace_back(*next,
                         addresses_.push(stacks_.table, known.empty() ? StackId::none : known.back().second, own));
    }

    return known.back().second;
  }

  CodeAddress code_at(const RawFrame& frame, const JitCode* jit) const {
    const auto [space, address, is_return] = frame;
    const AddressSpace::Region* const region = space->find(address);
    auto* const code = region == nullptr ? nullptr : static_cast<Code*>(region->binary);
    if (jit != nullptr && jit->code->dump && (code == nullptr || code->kind == Code::Kind::run_time)) {
      const std::uint64_t back = is_return ? 1 : 0;
      if (const auto offset = jit->code->dump->offset_at(address - back, now_ - jit->clock_lead))
        return {jit->code, *offset + back, is_return};
    }
    return code == nullptr ? CodeAddress{nullptr, address, false}
                           : CodeAddress{code, region->offset_of(address), is_return};
  }

  Input& input_;
  const ReadOptions& options_;
  Profile profile_;
  Header header_;
  Machine machine_;
  const AddressSpace nowhere_{};  // of guests and hypervisors
  Code guess_{"[guessed call]", "", "", {}, Code::Kind::label};
  AddressSpace guesses_;  // has only that
  Addresses addresses_;
  Stacks stacks_;  // with duplicates
  std::size_t compacted_size_ = 0;
  std::uint64_t compactions_ = 0;
  perf_script::Events events_;
  std::vector<std::optional<perf_script::Events::Id>> event_ids_;
  absl::flat_hash_map<std::pair<std::uint64_t, std::int32_t>, std::uint64_t> readings_;
  Column<RawFrame> path_;  // innermost first

  std::vector<std::uint64_t> unwound_;
  std::vector<StackId> cut_off_;
  std::uint64_t now_ = 0;
  TimeSpan span_;
  Sleeps sleeps_;
  std::optional<std::size_t> sleep_column_;
  bool has_switches_ = false, has_off_cpu_event_ = false;
  std::uint64_t lost_records_ = 0, lost_samples_ = 0, sample_count_ = 0;
};

}  // namespace

bool sniff(std::string_view head) {
  return head.starts_with("PERFILE2") || head.starts_with("2ELIFREP") || head.starts_with("PERFFILE");
}

Profile read(Input& input, const ReadOptions& options) { return Reader(input, options).read(); }

}  // namespace profkit::perf_data
