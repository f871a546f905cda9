#include "formats/chrome_trace/samples.h"

#include <map>

#include "libanalysis/support/text.h"
#include "libanalysis/support/text_map.h"

namespace profkit::chrome_trace {
namespace {

class FrameTree {
 public:
  FrameTree(Json frames, StackCollector& collector) : collector_(collector) {
    for (const auto& [id, frame] : frames.members()) nodes_[id] = {frame};
  }

  StackId stack_of(Json id) {
    std::vector<Entry*> path;
    Entry* at = find(id);
    for (; at != nullptr && !at->stack; at = find(at->frame["parent"])) {
      if (path.size() == nodes_.size()) throw Error("its stack frames form a cycle");
      path.push_back(at);
    }
    StackId stack = at == nullptr ? StackId::none : at->stack.value_or(StackId::none);
    for (; !path.empty(); path.pop_back())
      path.back()->stack = stack =
          collector_.stacks.push(stack, collector_.frame({{path.back()->frame["name"].text()}}));
    return stack;
  }

 private:
  struct Entry {
    Json frame;
    std::optional<StackId> stack{};
  };

  Entry* find(Json id) {
    if (id.is_null()) return nullptr;
    const auto found = nodes_.find(id_text(id));
    if (found == nodes_.end())
      throw Error("it refers to the stack frame " + excerpt(id_text(id)) + ", which is not there");
    return &found->second;
  }

  StackCollector& collector_;
  TextMap<Entry> nodes_;
};

}  // namespace

std::string id_text(Json id) { return id.is_number() ? std::to_string(id.integer()) : std::string(id.text()); }

std::int64_t time_of(Json microseconds) {
  constexpr std::int64_t kMicrosecond = 1000, kLargest = INT64_MAX / 4;
  if (microseconds.is_null()) return 0;
  const std::int64_t time =
      microseconds.is_text() ? multiply_cost(parse_integer<std::int64_t>(microseconds.text()).value_or(0), kMicrosecond)
                             : microseconds.integer(kMicrosecond);
  if (time < -kLargest || time > kLargest) throw Error("a time does not fit 62 bits");
  return time;
}

void add_samples(Json trace, const std::function<LabelSetId(Json sample)>& thread_of, StackCollector& collector) {
  collector.metric("time", "nanoseconds");
  collector.metric(kSamplesUnit, kSamplesUnit);
  FrameTree tree(trace["stackFrames"], collector);
  const Json samples = trace["samples"];
  std::map<std::pair<std::string, std::string>, std::vector<Json>> threads;
  for (const std::size_t row : samples.rows())
    threads[{id_text(samples[row]["pid"]), id_text(samples[row]["tid"])}].push_back(samples[row]);
  for (auto& [key, own] : threads) {
    std::ranges::stable_sort(own, {}, [](Json sample) { return time_of(sample["ts"]); });
    const LabelSetId labels = thread_of(own.front());
    for (std::size_t index = 0; index < own.size(); ++index) {
      const std::int64_t time = time_of(own[index]["ts"]);
      const Cost costs[] = {index + 1 < own.size() ? time_of(own[index + 1]["ts"]) - time : 0, 1};
      const StackId stack = tree.stack_of(own[index]["sf"]);
      add_costs(collector.costs_of(stack, labels, time), costs);
    }
  }
}

}  // namespace profkit::chrome_trace
