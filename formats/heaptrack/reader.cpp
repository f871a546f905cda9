#include <fmt/format.h>
#include <array>

#include "formats/common/stack_collector.h"
#include "formats/heaptrack/heaptrack.h"
#include "formats/io/lines.h"
#include "libanalysis/names/demangle.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit::heaptrack {
namespace {

// A branch on digit or letter could not be foreseen.
constexpr std::uint8_t kNoDigit = 0xff;
constexpr std::array<std::uint8_t, 256> kHexDigits = [] {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::array<std::uint8_t, 256> values{};
  values.fill(kNoDigit);
  for (std::size_t value = 0; value < kDigits.size(); ++value)
    values[static_cast<unsigned char>(kDigits[value])] = static_cast<std::uint8_t>(value);
  return values;
}();

/// The hexadecimal numbers after a line's first letter.
class Numbers {
 public:
  explicit Numbers(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {}

  bool has_more() const { return at_ != end_; }
  std::string_view rest() const { return {at_, end_}; }

  std::uint64_t take() {
    constexpr int kHexadecimal = 16;
    if (at_ != end_ && *at_ == ' ') ++at_;
    std::uint64_t value = 0;
    const auto [next, error] = std::from_chars(at_, end_, value, kHexadecimal);
    if (error != std::errc()) throw Error("expected a hexadecimal number");
    at_ = next;
    return value;
  }

  std::size_t take_row(std::size_t count, std::string_view what) {
    const std::uint64_t row = take();
    if (row >= count) throw Error(fmt::format("it refers to {} {:x}, which is not there", what, row));
    return row;
  }

 private:
  const char* at_;
  const char* end_;
};

/// Follows allocations and frees, by the stack that allocated.
class Heap {
 public:
  struct Site {
    StackId stack{};
    Cost space = 0, objects = 0, temporaries = 0, live_space = 0, live_objects = 0;
    // What was live at the latest peak is saved only when the site changes after it, so a new peak costs nothing.
    Cost saved_space = 0;
    std::uint64_t saved_peak = 0;
  };

  void allocate(Site& site, Cost size) {
    save(site);
    add_cost(site.space, size);
    add_cost(live_, size);
    ++site.objects;
    site.live_space += size;
    ++site.live_objects;
    if (live_ <= peak_) return;
    peak_ = live_;
    ++peak_count_;
  }

  /// Returns false if the site does not have that much.
  bool release(Site& site, Cost size, bool is_temporary) {
    if (site.live_objects == 0 || site.live_space < size) return false;
    save(site);
    live_ -= size;
    site.live_space -= size;
    --site.live_objects;
    site.temporaries += is_temporary ? 1 : 0;
    return true;
  }

  Cost at_peak(const Site& site) const { return site.saved_peak == peak_count_ ? site.saved_space : site.live_space; }

 private:
  void save(Site& site) const {
    site.saved_space = at_peak(site);
    site.saved_peak = peak_count_;
  }

  Cost live_ = 0, peak_ = 0;
  std::uint64_t peak_count_ = 0;
};

class Reader {
 public:
  Reader(Input& input, const ReadOptions& options)
      : input_(input), inlines_(options.inlines), collector_(options.detail) {}

  Profile read() && {
    const std::uint64_t last_line = for_each_record(
        input_, [&](std::uint64_t number, std::string_view line) { read_line(number, line); },
        [&](std::string_view& text) { return take_event(text); });
    apply_events();
    if (!has_ended_) input_.report_cut_off(last_line, "heaptrack's closing counts are missing");
    skipped_.warn(input_, "of unknown kind");
    for (const MemoryMetric& metric : {kPeakSpace, kAllocSpace, kAllocObjects, kInuseSpace, kInuseObjects})
      collector_.metric(metric);
    collector_.metric("temporary_objects", kAllocObjects.unit);
    for (const Heap::Site& site : sites_) {
      const Cost costs[] = {heap_.at_peak(site), site.space,        site.objects,
                            site.live_space,     site.live_objects, site.temporaries};
      if (site.objects > 0) add_costs(collector_.costs_of(site.stack), costs);
    }
    return std::move(collector_).finish();
  }

 private:
  static constexpr std::uint64_t kNewestVersion = 3, kSizedStringsVersion = 3;
  static constexpr std::uint32_t kNone = ~0U;

  struct Event {
    std::size_t row;
    bool allocates;
  };
  struct Allocation {
    Cost size;
    std::uint32_t site;
  };

  void read_line(std::uint64_t number, std::string_view line) {
    Numbers numbers(line.substr(1));
    switch (line.front()) {
      case '+':
      case '-':
        return add_event(line.front() == '+', numbers.take_row(allocations_.size(), "allocation"));
      case 't':
        return read_trace(numbers);
      case 'a':
        return read_allocation(numbers);
      case 'i':
        return read_instruction(numbers);
      case 's':
        return read_string(numbers);
      case 'c':
        collector_.profile.metadata.duration = multiply_cost(take_cost(numbers), kMillisecond);
        return;
    }
    read_rare_line(number, line);
  }

  void read_rare_line(std::uint64_t number, std::string_view line) {
    const char kind = line.front();
    if (kind == 'v') read_version(Numbers(line.substr(1)));
    if (kind == 'X') collector_.profile.metadata.command = trim(line.substr(1));
    if (kind == 'x' || kind == 'm')
      input_.fail(number, "it is heaptrack's raw data; make it readable with `heaptrack --interpret FILE`");
    has_ended_ |= line.starts_with("# strings:");
    // The others give the system's memory, the resident size, suppressions, and that it was attached.
    if (!contains("vX#IRSA", {&kind, 1})) skipped_.add(number, line);
  }

  static Cost take_cost(Numbers& numbers) {
    const std::uint64_t value = numbers.take();
    if (value > INT64_MAX) throw_overflow();
    return static_cast<Cost>(value);
  }

  // v 10400 3
  void read_version(Numbers numbers) {
    if (version_ != 0) input_.fail(0, "it holds several recordings; give them as separate files");
    numbers.take();
    version_ = numbers.has_more() ? numbers.take() : 1;
    if (version_ == 0 || version_ > kNewestVersion)
      input_.fail(0, fmt::format("it has heaptrack's format {}, and profkit reads 1 to {}", version_, kNewestVersion));
  }

  // s 4 main
  void read_string(Numbers numbers) {
    if (version_ >= kSizedStringsVersion) numbers.take();
    strings_.push_back(collector_.profile.symbols.strings.intern(trim_front(numbers.rest())));
  }

  std::string_view take_string(Numbers& numbers) {
    return collector_.profile.symbols.strings[strings_[numbers.take_row(strings_.size(), "string")]];
  }

  // i ADDRESS OBJECT [FUNCTION [FILE LINE]], and three more for each function that it was inlined into
  void read_instruction(Numbers numbers) {
    numbers.take();  // only the address in the process, which differs in each run
    const std::string_view object = take_string(numbers);
    texts_.clear();
    do {
      const std::string_view name = numbers.has_more() ? take_string(numbers) : "";
      FrameText& text = texts_.emplace_back(FrameText{{name.empty() ? kNoSymbol : name, object}});
      if (!numbers.has_more()) break;
      text.function.file = take_string(numbers);
      text.line = static_cast<std::uint32_t>(numbers.take());
    } while (numbers.has_more());
    if (!inlines_) texts_.erase(texts_.begin(), texts_.end() - 1);
    for (auto text = texts_.rbegin(); text != texts_.rend(); ++text) {
      const std::string readable = demangled(text->function.name);
      text->function.name = readable;
      text->inlined = text != texts_.rbegin();
      frames_.push_back(collector_.frame(*text));
    }
    frame_ends_.push_back(frames_.size());
  }

  // t INSTRUCTION CALLERS_TRACE
  void read_trace(Numbers numbers) {
    const std::size_t instruction = numbers.take_row(frame_ends_.size(), "instruction");
    StackId stack = stacks_[numbers.take_row(stacks_.size(), "trace")];
    for (std::size_t frame = instruction == 0 ? 0 : frame_ends_[instruction - 1]; frame < frame_ends_[instruction];
         ++frame)
      stack = collector_.stacks.push(stack, frames_[frame]);
    stacks_.push_back(stack);
  }

  // a SIZE TRACE
  void read_allocation(Numbers numbers) {
    const Cost size = take_cost(numbers);
    const StackId stack = stacks_[numbers.take_row(stacks_.size(), "trace")];
    if (row_of(stack) >= site_of_.size()) site_of_.resize(collector_.stacks.table().size(), kNone);
    if (site_of_[stack] == kNone) site_of_[stack] = sites_.push_back({stack});
    allocations_.push_back({size, site_of_[stack]});
  }

  // + ALLOCATION, or - ALLOCATION
  // Nearly all lines are these, and a few bytes long.
  bool take_event(std::string_view& text) {
    constexpr std::size_t kLongest = 10, kDigitBits = 4;
    if ((text[0] != '+' && text[0] != '-') || text[1] != ' ') return false;
    std::size_t end = 2, row = 0;
    for (std::uint8_t digit = 0; (digit = kHexDigits[static_cast<unsigned char>(text[end])]) != kNoDigit; ++end)
      row = row << kDigitBits | digit;
    if (text[end] != '\n' || end == 2 || end > kLongest || row >= allocations_.size()) return false;
    add_event(text[0] == '+', row);
    text.remove_prefix(end + 1);
    return true;
  }

  /// They wait for a while, so that the memory can fetch what many of them need at once.
  void add_event(bool allocates, std::size_t row) {
    __builtin_prefetch(&allocations_[row]);
    events_[event_count_++] = {row, allocates};
    if (event_count_ == events_.size()) apply_events();
  }

  void apply_events() {
    const std::span<const Event> events = std::span(events_).first(std::exchange(event_count_, 0));
    for (const Event& event : events) __builtin_prefetch(&sites_[allocations_[event.row].site], 1);
    for (const auto& [row, allocates] : events) {
      const auto [size, site] = allocations_[row];
      // heaptrack's own tools use 0 for none, so they take a late free of the first allocation for a temporary too.
      const std::size_t previous = std::exchange(just_allocated_, allocates ? row : 0);
      if (allocates) {
        heap_.allocate(sites_[site], size);
      } else if (!heap_.release(sites_[site], size, previous == row)) {
        input_.report_damage(0, fmt::format("it frees allocation {:x} more often than it was made", row));
      }
    }
  }

  Input& input_;
  bool inlines_;
  StackCollector collector_;
  SkippedLines skipped_;
  std::uint64_t version_ = 0;
  bool has_ended_ = false;
  // Strings, instructions and traces count from 1.
  Column<StringId> strings_ = Column<StringId>(1);
  Column<FrameId> frames_;
  Column<std::size_t> frame_ends_ = Column<std::size_t>(1);  // of each instruction
  Column<StackId> stacks_ = Column<StackId>(1);
  std::vector<FrameText> texts_;
  Column<Allocation> allocations_;
  Column<std::uint32_t, StackId> site_of_;
  Column<Heap::Site, std::uint32_t> sites_;
  std::array<Event, 64> events_{};
  std::size_t event_count_ = 0;
  Heap heap_;
  std::size_t just_allocated_ = 0;
};

}  // namespace

bool sniff(std::string_view head) {
  head = trim_space(head);
  std::string_view first = trim_back(take_until(head, '\n'));
  head = trim_space(head);
  const auto is_number = [](char c) { return is_hex_digit(c) || c == ' '; };
  return take_prefix(first, "v ") && std::all_of(first.begin(), first.end(), is_number) && head.size() > 1 &&
         contains("XxIAms", head.substr(0, 1)) && head[1] <= ' ';
}

Profile read(Input& input, const ReadOptions& options) { return Reader(input, options).read(); }

}  // namespace profkit::heaptrack
