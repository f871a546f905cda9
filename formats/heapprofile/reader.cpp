#include "formats/common/v8_frames.h"
#include "formats/heapprofile/heapprofile.h"

// V8's sampled heap: a tree of calls, each with the bytes that it allocated and that are still live.
namespace profkit::heapprofile {

bool sniff(std::string_view head) { return is_json_with(head, {"selfSize"}) && is_json_with(head, {"head"}); }

Profile read(Input& input, const ReadOptions& options) {
  const JsonDocument document(input, {"scriptId", "samples"});
  const Json head = document.root()["head"];
  if (head.is_null()) throw Error("it has no tree of allocations");
  StackCollector collector(options.detail);
  collector.metric(kInuseSpace);
  V8Frames frames(collector);
  std::vector<std::pair<StackId, Json>> pending{{StackId::none, head}};
  while (!pending.empty()) {
    const auto [caller, node] = pending.back();
    pending.pop_back();
    const StackId stack = frames.push(caller, node["callFrame"]);
    if (const Cost size = node["selfSize"].integer_or(0); size != 0) collector.costs_of(stack)[0] = size;
    const Json children = node["children"];
    for (std::size_t child = children.size(); child-- > 0;) pending.emplace_back(stack, children[child]);
  }
  return std::move(collector).finish();
}

}  // namespace profkit::heapprofile
