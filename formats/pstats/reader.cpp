#include <absl/container/flat_hash_map.h>

#include <cmath>

#include "formats/common/stack_collector.h"
#include "formats/pstats/call_flow.h"
#include "formats/pstats/marshal.h"
#include "formats/pstats/pstats.h"
#include "libanalysis/support/text.h"

// {(FILE, LINE, NAME): (OUTERMOST_CALLS, CALLS, SELF, INCLUSIVE, {CALLER: (CALLS, OUTERMOST_CALLS, SELF, INCLUSIVE)})}
namespace profkit::pstats {
namespace {

class Reader {
 public:
  explicit Reader(std::string_view bytes) : data_(bytes), items_left_(bytes.size()) {}

  Profile read() && {
    profile_.metrics.intern("time", "nanoseconds");
    const std::span<const Marshalled::Id> functions = data_.items(Marshalled::kRoot);
    for (std::size_t at = 0; at + 1 < functions.size(); at += 2)
      read_function(entry_for(functions[at]), tuple(functions[at + 1], 5));
    const Column<FunctionId, FunctionId> shortest = names_.shortest_names();
    for (Stats::Entry& entry : stats_.entries) entry.function = shortest[entry.function];
    profile_.body = balanced_graph(std::move(stats_), profile_.symbols);
    return std::move(profile_);
  }

 private:
  std::span<const Marshalled::Id> tuple(Marshalled::Id id, std::size_t size) const {
    if (data_.items(id).size() != size) throw Error("its data is not laid out as a profile's");
    return data_.items(id);
  }

  Cost amount(Marshalled::Id id, double factor = 1) const {
    constexpr double kLargest = 1e18;
    const double value = data_.number(id) * factor;
    if (!(std::abs(value) < kLargest)) throw_overflow();
    // A calibrated timer can leave slightly less than nothing.
    return std::max<Cost>(std::llround(value), 0);
  }
  Cost nanoseconds(Marshalled::Id seconds) const {
    constexpr double kSecond = 1e9;
    return amount(seconds, kSecond);
  }

  std::uint32_t entry_for(Marshalled::Id key) {
    const std::span<const Marshalled::Id> parts = tuple(key, 3);
    const bool is_built_in = data_.text(parts[0]) == "~";
    const auto line = static_cast<std::uint32_t>(amount(parts[1]));
    const FunctionView function{data_.text(parts[2]), "", is_built_in ? "" : data_.text(parts[0]),
                                is_built_in ? FunctionKind::native : FunctionKind::interpreted};
    const FunctionId id = names_.intern({.function = function, .first_line = line});
    const auto [known, is_new] = entries_.try_emplace(id, stats_.entries.size());
    if (is_new) stats_.entries.push_back({id, line});
    return known->second;
  }

  void read_function(std::uint32_t index, std::span<const Marshalled::Id> figures) {
    Stats::Entry& own = stats_.entries[index];
    const Stats::Entry entry =
        own = {own.function,           own.line, amount(figures[1]), amount(figures[0]), nanoseconds(figures[2]),
               nanoseconds(figures[3])};
    const std::span<const Marshalled::Id> callers = data_.items(figures[4]);
    // References let a small file repeat a long list.
    if (callers.size() > items_left_) throw Error("its data is not laid out as a profile's");
    items_left_ -= callers.size();
    for (std::size_t at = 0; at + 1 < callers.size(); at += 2) {
      if (data_.is_number(callers[at + 1])) {
        // The module `profile` only counts.
        const std::int64_t calls = amount(callers[at + 1]);
        const double share =
            std::min(static_cast<double>(calls) / static_cast<double>(std::max<std::int64_t>(entry.calls, 1)), 1.0);
        stats_.calls.push_back(
            {entry_for(callers[at]), index, calls, std::llround(share * static_cast<double>(entry.inclusive))});
        profile_.metadata.provenance.has_estimated_paths = true;
      } else {
        const std::span<const Marshalled::Id> call = tuple(callers[at + 1], 4);
        stats_.calls.push_back({entry_for(callers[at]), index, amount(call[0]), nanoseconds(call[3])});
      }
    }
  }

  Marshalled data_;
  std::size_t items_left_;
  Profile profile_;
  ScriptNames names_{profile_.symbols};
  Stats stats_;
  absl::flat_hash_map<FunctionId, std::uint32_t> entries_;
};

}  // namespace

bool sniff(std::string_view head) {
  // A dictionary whose first key is a tuple of three. The top bit of a type marks a value for later reference.
  constexpr char kTypeBits = 0x7f;
  if (head.size() < 3 || (head[0] & kTypeBits) != '{') return false;
  return ((head[1] & kTypeBits) == ')' || (head[1] & kTypeBits) == '(') && head[2] == 3;
}

Profile read(Input& input, const ReadOptions& /*options*/) {
  const Column<char> file = input.read_all();
  return Reader({file.begin(), file.size()}).read();
}

}  // namespace profkit::pstats
