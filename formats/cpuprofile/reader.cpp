#include "formats/common/v8_profile.h"
#include "formats/cpuprofile/cpuprofile.h"

namespace profkit::cpuprofile {

bool sniff(std::string_view head) { return is_json_with(head, {"callFrame", "callUID"}); }

Profile read(Input& input, const ReadOptions& options) {
  constexpr std::int64_t kMicrosecond = 1000;
  const JsonDocument document(input, {"scriptId", "deoptReason"});
  const V8Profile profile = V8Profile::of_whole(document.root());
  StackCollector collector(options.detail);
  std::int64_t& duration = collector.profile.metadata.duration;
  duration = multiply_cost(profile.end_time.value_or(profile.start_time), kMicrosecond);
  add_cost(duration, multiply_cost(profile.start_time, -kMicrosecond));
  V8Frames frames(collector);
  profile.add_to(frames);
  return std::move(collector).finish();
}

}  // namespace profkit::cpuprofile
