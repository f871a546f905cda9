#include <fmt/format.h>
#include <boost/endian/conversion.hpp>

#include <map>

#include "formats/common/mapped_stacks.h"
#include "formats/gperftools/gperftools.h"
#include "formats/io/fields.h"
#include "libanalysis/support/text.h"

// gperftools' CPU profiles: a header, samples and a trailer in machine words, and then the mappings as text.
namespace profkit::gperftools {
namespace {

class Words {
 public:
  Words(std::string_view bytes, bool is_wide, bool is_swapped)
      : fields_(bytes), is_wide_(is_wide), is_swapped_(is_swapped) {}

  std::size_t left() const {
    return fields_.rest().size() / (is_wide_ ? sizeof(std::uint64_t) : sizeof(std::uint32_t));
  }
  std::string_view rest() const { return fields_.rest(); }
  std::uint64_t take() { return is_wide_ ? in_order(fields_.u64()) : in_order(fields_.u32()); }

 private:
  template <typename Word>
  Word in_order(Word word) const {
    return is_swapped_ ? boost::endian::endian_reverse(word) : word;
  }

  Fields fields_;
  bool is_wide_, is_swapped_;
};

struct Start {
  Words words;  ///< After the header.
  Cost period;  ///< In microseconds.
};

/// The header is 0, 3, 0, the period and 0. That tells the size of a word, and the order of its bytes.
std::optional<Start> read_header(std::string_view bytes) {
  constexpr std::size_t kHeaderWords = 5;
  for (const bool is_wide : {true, false}) {
    for (const bool is_swapped : {false, true}) {
      Words words(bytes, is_wide, is_swapped);
      if (words.left() < kHeaderWords || words.take() != 0 || words.take() != 3 || words.take() != 0) continue;
      const std::uint64_t period = words.take();
      if (period > 0 && period <= UINT32_MAX && words.take() == 0) return Start{words, static_cast<Cost>(period)};
    }
  }
  return std::nullopt;
}

struct Tick {
  Cost count;
  std::vector<std::uint64_t> addresses;
};

/// Returns whether it reached the trailer.
bool read_ticks(Words& words, std::vector<Tick>& ticks) {
  while (words.left() >= 2) {
    const std::uint64_t count = words.take();
    const std::uint64_t depth = words.take();
    if (depth > words.left()) return false;
    if (count > INT64_MAX) throw_overflow();
    std::vector<std::uint64_t> addresses(depth);
    for (std::uint64_t& address : addresses) address = words.take();
    if (count == 0 && depth == 1 && addresses.front() == 0) return true;
    ticks.push_back({static_cast<Cost>(count), std::move(addresses)});
  }
  return false;
}

/// Old versions leave the signal handler as the second frame of nearly every stack. pprof drops any such frame, even
/// the one true caller in a small program, so this asks for it to be in a runtime library or in no mapping.
void drop_signal_handler(std::vector<Tick>& ticks, MappedStacks& stacks) {
  constexpr std::size_t kStragglerShare = 32;
  std::map<std::uint64_t, std::size_t> counts;
  for (const Tick& tick : ticks) {
    if (tick.addresses.size() > 1) ++counts[tick.addresses[1]];
  }
  for (const auto& [address, count] : counts) {
    if (count < ticks.size() - ticks.size() / kStragglerShare) continue;
    const std::string_view object = base_name(stacks.object_at(address));
    const auto is_object = [&](std::string_view start) { return object.starts_with(start); };
    if (!object.empty() &&
        std::ranges::none_of(std::array{"libpthread", "libprofiler", "libtcmalloc", "[vdso]"}, is_object))
      continue;
    for (Tick& tick : ticks) {
      if (tick.addresses.size() > 1 && tick.addresses[1] == address) tick.addresses.erase(tick.addresses.begin() + 1);
    }
  }
}

}  // namespace

bool sniff(std::string_view head) { return read_header(head).has_value(); }

Profile read(Input& input, const ReadOptions& options) {
  constexpr Cost kMicrosecond = 1000;
  const Column<char> file = input.read_all();
  std::optional<Start> start = read_header({file.begin(), file.size()});
  if (!start) throw Error("it lacks the header of a gperftools CPU profile");
  std::vector<Tick> ticks;
  MappedStacks stacks(options.detail);
  if (read_ticks(start->words, ticks)) {
    for (std::string_view text = start->words.rest(); !text.empty();) stacks.read_mapping(take_until(text, '\n'));
  } else {
    input.report_cut_off(0, fmt::format("its samples end at offset {} without a trailer", file.size()));
  }
  // The handler, and the trampoline that called it.
  for (int frame = 0; frame < 2; ++frame) drop_signal_handler(ticks, stacks);

  const Cost period = start->period * kMicrosecond;
  stacks.collector.metric(kSamplesUnit, "count");
  stacks.collector.metric("cpu", "nanoseconds");
  stacks.collector.profile.metrics.default_name = "cpu";
  stacks.collector.profile.metadata.period = {period, "cpu", "nanoseconds"};
  for (auto& [count, addresses] : ticks) {
    // The innermost address can be there twice: from the signal's context, and from unwinding.
    if (addresses.size() > 1 && addresses[0] == addresses[1]) addresses.erase(addresses.begin());
    const Cost costs[] = {count, multiply_cost(count, period)};
    add_costs(stacks.costs_of(addresses), costs);
  }
  return std::move(stacks).finish();
}

}  // namespace profkit::gperftools
