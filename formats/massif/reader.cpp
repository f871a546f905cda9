#include <fmt/format.h>

#include "formats/common/valgrind_frame.h"
#include "formats/io/lines.h"
#include "formats/massif/massif.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit::massif {
namespace {

constexpr MemoryMetric kSnapshotSpace{"snapshot_space", "bytes"};

struct Snapshot {
  Cost number = 0, time = 0, size = 0;
  std::string kind{};  ///< "empty", "detailed" or "peak".
  std::vector<std::pair<StackId, Cost>> stacks{};

  bool has_tree() const { return !kind.empty() && kind != "empty"; }
};

Cost take_amount(std::string_view text) {
  const std::optional<Cost> amount = parse_integer<Cost>(text);
  if (!amount || *amount < 0) throw Error("expected a whole number");
  return *amount;
}

class Reader {
 public:
  Reader(Input& input, const ReadOptions& options)
      : input_(input), collector_(options.detail), stacks_(collector_, options.inlines) {}

  Profile read() && {
    const std::uint64_t last_line =
        for_each_record(input_, [&](std::uint64_t /*number*/, std::string_view line) { read_line(trim_front(line)); });
    if (snapshots_.empty() || snapshots_.back().kind.empty() || is_tree_due_ || !open_.empty()) {
      input_.report_cut_off(last_line, "it ends within a snapshot");
      if (!snapshots_.empty()) snapshots_.pop_back();
    }
    for (const MemoryMetric& metric : {kPeakSpace, kInuseSpace, kSnapshotSpace}) collector_.metric(metric);
    if (!snapshots_.empty()) add_samples();
    return std::move(collector_).finish();
  }

 private:
  /// A node whose children are still to come.
  struct Open {
    Cost children, size_left;
  };

  void read_line(std::string_view line) {
    if (is_tree_due_ || !open_.empty()) return read_node(line);
    if (line.starts_with('#')) return;
    Metadata& metadata = collector_.profile.metadata;
    if (take_prefix(line, "cmd:")) {
      metadata.command = trim(line);
    } else if (take_prefix(line, "time_unit:")) {
      time_unit_ = trim(line);
    } else if (take_prefix(line, "snapshot=")) {
      snapshots_.push_back({take_amount(line)});
    } else if (!snapshots_.empty()) {
      read_field(line, snapshots_.back());
    }
  }

  void read_field(std::string_view value, Snapshot& snapshot) {
    const std::string_view key = take_until(value, '=');
    if (key == "time") {
      snapshot.time = take_amount(value);
    } else if (key == "mem_heap_B") {
      snapshot.size = take_amount(value);
    } else if (key == "heap_tree") {
      snapshot.kind = value;
      is_tree_due_ = snapshot.has_tree();
    } else if (!key.starts_with("mem_")) {
      throw Error("this is no line of a snapshot");
    }
  }

  // n2: 8000 0x10916E: g (example.c:5)
  // n0: 24 in 3 places, all below massif's threshold (1.00%)
  // The root stands for the allocator, and each child is a caller.
  void read_node(std::string_view line) {
    const bool is_root = std::exchange(is_tree_due_, false);
    if (!take_prefix(line, "n")) throw Error("expected a node of the snapshot's tree");
    const Cost children = take_amount(take_until(line, ':'));
    const Cost size = take_amount(take_word(line));
    line = trim_front(line);
    if (!is_root) {
      if (size > open_.back().size_left) throw Error("a node has more bytes than are left of its parent's");
      --open_.back().children;
      open_.back().size_left -= size;
      path_.push_back(stacks_.add_frame(line.starts_with("in ") ? "[below threshold]" : line));
    }
    open_.push_back({children, size});
    while (!open_.empty() && open_.back().children == 0) {
      if (open_.back().size_left > 0) add_stack(open_.back().size_left);
      open_.pop_back();
      if (!open_.empty()) path_.pop_back();
    }
  }

  void add_stack(Cost size) {
    // Each stack is built from its far end, so a tree of long, nearly equal branches takes its depth squared.
    constexpr std::size_t kDeepest = 10'000;
    if (path_.size() > kDeepest) input_.fail(0, "a tree is deeper than the limit of 10,000 frames");
    snapshots_.back().stacks.emplace_back(stacks_.stack_of(path_), size);
  }

  /// massif marks a peak only when memory is freed, so it misses that of a program which only grows.
  const Snapshot& find_peak() {
    constexpr double kInaccuracy = 1.01;  // massif's own
    const Snapshot& largest = *std::ranges::max_element(snapshots_, {}, &Snapshot::size);
    const auto rank = [](const Snapshot& own) { return std::tuple(own.has_tree(), own.kind == "peak", own.size); };
    const Snapshot& best = *std::ranges::max_element(snapshots_, {}, rank);
    if (static_cast<double>(largest.size) <= kInaccuracy * static_cast<double>(best.size) && best.has_tree())
      return best;
    if (!largest.has_tree()) {
      input_.warn(0, fmt::format("its peak, snapshot {} with {}, has no stacks; record with --detailed-freq=1",
                                 largest.number, readable_amount(largest.size, kPeakSpace.unit)));
    }
    return largest;
  }

  void add_samples() {
    const Snapshot& peak = find_peak();
    Symbols& symbols = collector_.profile.symbols;
    for (Snapshot& snapshot : snapshots_) {
      const bool is_last = &snapshot == &snapshots_.back();
      if (!snapshot.has_tree() && snapshot.size > 0) snapshot.stacks = {{StackId::none, snapshot.size}};
      if (!snapshot.has_tree() && !is_last && &snapshot != &peak) continue;
      Label time = symbols.number_label("time", snapshot.time);
      time.unit = symbols.strings.intern(time_unit_ == "i" ? "instructions" : time_unit_);
      const Label labels[] = {symbols.number_label("snapshot", snapshot.number), time};
      const LabelSetId label_set = collector_.detail().labels ? symbols.label_sets.intern(labels) : LabelSetId::none;
      const std::int64_t clock = time_unit_ == "ms" ? multiply_cost(snapshot.time, kMillisecond) : Sample::kNoTime;
      for (const auto& [stack, size] : snapshot.stacks) {
        const Cost costs[] = {&snapshot == &peak ? size : 0, is_last ? size : 0, size};
        add_costs(collector_.costs_of(stack, label_set, clock), costs);
      }
    }
    collector_.profile.metadata.comments.push_back(
        fmt::format("Peak: snapshot {}, at {} {}", peak.number, peak.time, time_unit_));
  }

  Input& input_;
  StackCollector collector_;
  ValgrindStacks stacks_;
  std::string time_unit_;
  std::vector<Snapshot> snapshots_;
  bool is_tree_due_ = false;
  std::vector<Open> open_;
  std::vector<std::uint32_t> path_;  // the open nodes but the root
};

}  // namespace

bool sniff(std::string_view head) {
  return trim_space(head).starts_with("desc:") && contains(head, "\ntime_unit:") && contains(head, "\ncmd:");
}

Profile read(Input& input, const ReadOptions& options) { return Reader(input, options).read(); }

}  // namespace profkit::massif
