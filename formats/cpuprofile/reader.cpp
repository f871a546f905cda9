#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <algorithm>

#include "formats/common/stack_collector.h"
#include "formats/cpuprofile/cpuprofile.h"
#include "formats/io/json_document.h"
#include "libanalysis/support/text.h"

namespace profkit::cpuprofile {
namespace {

class Reader {
 public:
  Reader(Json root, Detail detail)
      : root_(root), nodes_(root["nodes"]), has_lines_(detail.positions), collector_(detail) {}

  Profile read() && {
    if (!root_["traceEvents"].is_null()) throw Error("it is a Chrome trace; save its CPU profile as a .cpuprofile");
    if (!root_["head"].is_null()) throw Error("it is a .cpuprofile in the layout before Chrome 55, which is not read");
    if (!nodes_.is_array()) throw Error("it has no nodes");
    link_nodes();
    for (const std::size_t row : nodes_.rows()) find_stack(row);
    Metadata& metadata = collector_.profile.metadata;
    metadata.duration = root_["endTime"].is_null() ? 0 : root_["endTime"].integer(1000);
    add_cost(metadata.duration, root_["startTime"].is_null() ? 0 : root_["startTime"].integer(-1000));
    if (root_["samples"].size() > 0) {
      read_samples();
    } else {
      collector_.metric(kSamplesUnit, kSamplesUnit);
      for (const std::size_t row : nodes_.rows()) {
        const Cost hits = nodes_[row]["hitCount"].integer_or(0);
        if (hits != 0) add_cost(collector_.costs_of(tree_[row].stack)[0], hits);
      }
    }
    return std::move(collector_).finish();
  }

 private:
  static constexpr std::uint32_t kNoParent = ~0U;
  static constexpr std::int64_t kNanosecondsEach = 1000;  // its times are in microseconds
  struct Node {
    std::uint32_t parent = kNoParent;
    StackId stack{};
    bool has_stack = false;
    std::uint32_t line_row = 0;  // in its positionTicks
    std::uint32_t line_samples = 0;
  };

  std::uint32_t row_with_id(Json id) const {
    const auto found = rows_.find(id.integer());
    if (found == rows_.end()) throw Error(fmt::format("it refers to node {}, which is not there", id.integer()));
    return found->second;
  }

  void link_nodes() {
    tree_.resize(nodes_.size());
    rows_.reserve(nodes_.size());
    for (const std::size_t row : nodes_.rows()) {
      if (!rows_.try_emplace(nodes_[row]["id"].integer(), row).second) throw Error("two of its nodes have one id");
    }
    for (const std::size_t row : nodes_.rows()) {
      const Json children = nodes_[row]["children"];
      for (const std::size_t child : children.rows())
        tree_[row_with_id(children[child])].parent = static_cast<std::uint32_t>(row);
      if (const Json parent = nodes_[row]["parent"]; !parent.is_null()) tree_[row].parent = row_with_id(parent);
    }
  }

  StackId push(std::size_t row, std::uint32_t line) {
    const Json frame = nodes_[row]["callFrame"];
    const std::string_view name = frame["functionName"].text();
    const StackId caller = tree_[row].parent == kNoParent ? StackId::none : tree_[tree_[row].parent].stack;
    if (tree_[row].parent == kNoParent && name == "(root)") return caller;
    const std::string_view file = frame["url"].text();
    const auto from_one = [&](std::string_view key) {
      return static_cast<std::uint32_t>(frame[key].integer_or(-1)) + 1;
    };
    // The document holds each text once, so its address will do.
    const auto [entry, is_new] =
        frames_.try_emplace({name.data(), file.data(), from_one("lineNumber"), from_one("columnNumber"), line});
    if (is_new) {
      const FunctionKind kind = !file.empty() || from_one("lineNumber") > 0 ? FunctionKind::interpreted
                                : name.starts_with('(')                     ? FunctionKind::label
                                                                            : FunctionKind::native;
      entry->second =
          collector_.frame({{name, "", file, kind}, from_one("lineNumber"), from_one("columnNumber"), line});
    }
    return collector_.stacks.push(caller, entry->second);
  }

  void find_stack(std::size_t row) {
    for (std::size_t at = row; at != kNoParent && !tree_[at].has_stack; at = tree_[at].parent) {
      if (path_.size() == tree_.size()) throw Error("its nodes form a cycle");
      path_.push_back(at);
    }
    for (; !path_.empty(); path_.pop_back()) {
      tree_[path_.back()].stack = push(path_.back(), 0);
      tree_[path_.back()].has_stack = true;
    }
  }

  /// A node says how many of its samples fell on each line, but not which. They are dealt out in order.
  StackId next_stack_of(std::size_t row) {
    const StackId plain = tree_[row].stack;
    if (!has_lines_) return plain;
    Node& node = tree_[row];
    const Json line = nodes_[row]["positionTicks"][node.line_row];
    if (line.is_null()) return plain;
    if (++node.line_samples >= line["ticks"].integer()) {
      ++node.line_row;
      node.line_samples = 0;
    }
    return push(row, static_cast<std::uint32_t>(line["line"].integer()));
  }

  void read_samples() {
    const Json samples = root_["samples"];
    const Json deltas = root_["timeDeltas"];
    if (deltas.size() != samples.size())
      throw Error(fmt::format("it has {} samples but {} time deltas", samples.size(), deltas.size()));
    collector_.metric("time", "microseconds");
    collector_.metric(kSamplesUnit, kSamplesUnit);
    struct Tick {
      std::int64_t time;
      std::uint32_t row;
    };
    // A loop of its own lets these cache misses overlap.
    Column<Tick> ticks;
    std::int64_t time = root_["startTime"].integer_or(0);
    for (const std::size_t index : samples.rows()) {
      add_cost(time, deltas[index].integer());
      multiply_cost(time, kNanosecondsEach);  // so that no difference of times can overflow
      ticks.push_back({time, row_with_id(samples[index])});
    }
    // Samples can come slightly out of order.
    const auto is_earlier = [](const Tick& a, const Tick& b) { return a.time < b.time; };
    if (!std::is_sorted(ticks.begin(), ticks.end(), is_earlier))
      std::stable_sort(ticks.begin(), ticks.end(), is_earlier);

    // As in Chrome's DevTools, a sample lasts until the next, and the last one as long as the others on average.
    const std::size_t last = ticks.size() - 1;
    const std::int64_t usual = last == 0 ? std::max<std::int64_t>(root_["endTime"].integer_or(time), time) - time
                                         : (ticks[last].time - ticks[0].time) / static_cast<std::int64_t>(last);
    for (const std::size_t index : ticks.ids()) {
      __builtin_prefetch(&tree_[ticks[std::min(index + 16, last)].row]);
      const auto [start, row] = ticks[index];
      const std::span<Cost> costs = collector_.costs_of(next_stack_of(row), {}, start * kNanosecondsEach);
      add_cost(costs[0], index == last ? usual : ticks[index + 1].time - start);
      ++costs[1];
    }
  }

  Json root_, nodes_;
  bool has_lines_;
  StackCollector collector_;
  Column<Node> tree_;
  absl::flat_hash_map<std::int64_t, std::uint32_t> rows_;
  absl::flat_hash_map<std::tuple<const void*, const void*, std::uint32_t, std::uint32_t, std::uint32_t>, FrameId>
      frames_;
  std::vector<std::size_t> path_;
};

}  // namespace

bool sniff(std::string_view head) { return is_json_with(head, {"callFrame", "callUID", "traceEvents"}); }

Profile read(Input& input, const ReadOptions& options) {
  const JsonDocument document(input, {"scriptId", "deoptReason", "args"});
  return Reader(document.root(), options.detail).read();
}

}  // namespace profkit::cpuprofile
