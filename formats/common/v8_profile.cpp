#include "formats/common/v8_profile.h"

#include <fmt/format.h>

#include <algorithm>

namespace profkit {
namespace {

class V8Tree {
 public:
  V8Tree(const V8Profile& profile, V8Frames& frames) : profile_(profile), frames_(frames) {}

  void read() {
    for (const Json list : profile_.node_lists) {
      for (const std::size_t row : list.rows()) nodes_.push_back(list[row]);
    }
    link_nodes();
    for (const std::size_t row : nodes_.ids()) find_stack(row);
    if (!profile_.samples.empty()) return read_samples();
    collector_.metric(kSamplesUnit, kSamplesUnit);
    for (const std::size_t row : nodes_.ids()) {
      const Cost hits = nodes_[row]["hitCount"].integer_or(0);
      if (hits != 0) add_cost(collector_.costs_of(tree_[row].stack)[0], hits);
    }
  }

  std::size_t misses = 0;

 private:
  static constexpr std::uint32_t kNoParent = ~0U;
  static constexpr std::int64_t kNanosecondsEach = 1000;  // its times are in microseconds
  struct Call {
    std::uint32_t parent = kNoParent;
    StackId stack{};
    bool has_stack = false;
    std::uint32_t line_row = 0;  // in its positionTicks
    std::uint32_t line_samples = 0;
  };

  /// One past the nodes stands for those that are missing.
  std::uint32_t row_with_id(Json id) {
    const auto found = rows_.find(id.integer());
    if (found != rows_.end()) return found->second;
    if (!profile_.may_lack_nodes) throw Error(fmt::format("it refers to node {}, which is not there", id.integer()));
    ++misses;
    return static_cast<std::uint32_t>(nodes_.size());
  }

  void link_nodes() {
    tree_.resize(nodes_.size());
    tree_.push_back({.has_stack = true});
    rows_.reserve(nodes_.size());
    for (const std::size_t row : nodes_.ids()) {
      if (!rows_.try_emplace(nodes_[row]["id"].integer(), row).second) throw Error("two of its nodes have one id");
    }
    for (const std::size_t row : nodes_.ids()) {
      const Json children = nodes_[row]["children"];
      for (const std::size_t child : children.rows())
        tree_[row_with_id(children[child])].parent = static_cast<std::uint32_t>(row);
      if (const Json parent = nodes_[row]["parent"]; !parent.is_null()) tree_[row].parent = row_with_id(parent);
    }
  }

  StackId push(std::size_t row, std::uint32_t line) {
    const StackId caller = tree_[row].parent == kNoParent ? StackId::none : tree_[tree_[row].parent].stack;
    return frames_.push(caller, nodes_[row]["callFrame"], line);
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
    if (!has_lines_ || row == nodes_.size()) return plain;
    Call& node = tree_[row];
    const Json line = nodes_[row]["positionTicks"][node.line_row];
    if (line.is_null()) return plain;
    if (++node.line_samples >= line["ticks"].integer()) {
      ++node.line_row;
      node.line_samples = 0;
    }
    return push(row, static_cast<std::uint32_t>(line["line"].integer()));
  }

  void read_samples() {
    collector_.metric("time", "microseconds");
    collector_.metric(kSamplesUnit, kSamplesUnit);
    struct Tick {
      std::int64_t time;
      std::uint32_t row;
    };
    // A loop of its own lets these cache misses overlap.
    Column<Tick> ticks;
    std::int64_t time = profile_.start_time;
    for (const auto& [ids, deltas] : profile_.samples) {
      if (deltas.size() != ids.size())
        throw Error(fmt::format("it has {} samples but {} time deltas", ids.size(), deltas.size()));
      for (const std::size_t index : ids.rows()) {
        add_cost(time, deltas[index].integer());
        multiply_cost(time, kNanosecondsEach);  // so that no difference of times can overflow
        ticks.push_back({time, row_with_id(ids[index])});
      }
    }
    // Samples can come slightly out of order.
    const auto is_earlier = [](const Tick& a, const Tick& b) { return a.time < b.time; };
    if (!std::is_sorted(ticks.begin(), ticks.end(), is_earlier))
      std::stable_sort(ticks.begin(), ticks.end(), is_earlier);

    // As in Chrome's DevTools, a sample lasts until the next, and the last one as long as the others on average.
    const std::size_t last = ticks.size() - 1;
    const std::int64_t usual = last == 0 ? std::max<std::int64_t>(profile_.end_time.value_or(time), time) - time
                                         : (ticks[last].time - ticks[0].time) / static_cast<std::int64_t>(last);
    for (const std::size_t index : ticks.ids()) {
      __builtin_prefetch(&tree_[ticks[std::min(index + 16, last)].row]);
      const auto [start, row] = ticks[index];
      const std::span<Cost> costs = collector_.costs_of(next_stack_of(row), profile_.labels, start * kNanosecondsEach);
      add_cost(costs[0], index == last ? usual : ticks[index + 1].time - start);
      ++costs[1];
    }
  }

  const V8Profile& profile_;
  V8Frames& frames_;
  StackCollector& collector_ = frames_.collector();
  bool has_lines_ = collector_.detail().positions;
  Column<Json> nodes_;
  Column<Call> tree_;
  absl::flat_hash_map<std::int64_t, std::uint32_t> rows_;
  std::vector<std::size_t> path_;
};

}  // namespace

V8Profile V8Profile::of_whole(Json profile) {
  if (!profile["head"].is_null()) throw Error("it is a CPU profile in the layout before Chrome 55, which is not read");
  if (!profile["nodes"].is_array()) throw Error("it has no nodes");
  V8Profile whole{.node_lists = {profile["nodes"]}, .start_time = profile["startTime"].integer_or(0)};
  if (profile["samples"].size() > 0) whole.samples = {{profile["samples"], profile["timeDeltas"]}};
  if (!profile["endTime"].is_null()) whole.end_time = profile["endTime"].integer();
  return whole;
}

std::size_t V8Profile::add_to(V8Frames& frames) const {
  V8Tree tree(*this, frames);
  tree.read();
  return tree.misses;
}

}  // namespace profkit
