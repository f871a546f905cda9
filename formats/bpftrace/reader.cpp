#include "formats/bpftrace/bpftrace.h"
#include "formats/common/listed_frames.h"
#include "formats/io/lines.h"
#include "libanalysis/support/text.h"

// The maps that bpftrace prints. This one has a kernel stack, a user stack and a command for its key:
//
// @[
//     do_syscall_64+91
//     entry_SYSCALL_64_after_hwframe+110
// ,
//     read+17
//     main+40
// , cat]: 12
namespace profkit::bpftrace {
namespace {

class Reader {
 public:
  Reader(Input& input, Detail detail) : input_(input), frames_(detail) {}

  Profile read() && {
    const std::uint64_t last_line =
        for_each_record(input_, [&](std::uint64_t number, std::string_view line) { read_line(number, line); });
    if (is_open_) input_.report_cut_off(last_line, "it ends within a stack");
    skipped_.warn(input_, "without a stack and a count");
    return std::move(frames_).finish();
  }

 private:
  void read_line(std::uint64_t number, std::string_view line) {
    const std::string_view whole = line;
    if (line.starts_with('@') && contains(line, "[")) {
      const bool was_open = std::exchange(is_open_, true);
      map_ = take_until(line, '[').substr(1);
      stack_.clear();
      stack_ends_.clear();
      keys_.clear();
      if (was_open) throw Error("the stack before it has no count");
    } else if (!is_open_) {
      if (!line.starts_with("Attach") && line != "^C") skipped_.add(number, line);
      return;
    } else if (!line.starts_with(',') && !line.starts_with("]:")) {
      require_sane_depth(stack_.size());
      return stack_.push_back(frames_.add(trim_front(line)));
    }
    if (stack_.size() > (stack_ends_.empty() ? 0 : stack_ends_.back())) stack_ends_.push_back(stack_.size());
    const std::size_t end = line.rfind("]:");
    for (std::string_view keys = line.substr(0, end); !keys.empty();) {
      if (const std::string_view key = trim(take_until(keys, ',')); !key.empty())
        keys_.append(keys_.empty() ? "" : ", ").append(key);
    }
    if (end == std::string_view::npos) return;
    is_open_ = false;
    const std::optional<Cost> count = parse_integer<Cost>(trim(line.substr(end + 2)));
    // An empty stack prints as nothing. A map that never had one counts something else.
    const bool is_of_stacks =
        !stack_.empty() || keys_.empty() || contains(whole, "[,") || contains(whole, ", ]") || contains(whole, ", ,");
    if (!count || !is_of_stacks) return skipped_.add(number, whole);
    add_sample(*count);
  }

  void add_sample(Cost count) {
    // The kernel's stack is the inner one, in whichever order they were asked for.
    std::size_t kernel_count = stack_ends_.size() > 1 ? stack_ends_.front() : 0;
    if (!stack_.empty() && frames_.enters_kernel(stack_.back())) {
      std::rotate(stack_.begin(), stack_.begin() + static_cast<std::ptrdiff_t>(kernel_count), stack_.end());
      kernel_count = stack_.size() - kernel_count;
    }
    const std::size_t column = map_.empty() ? frames_.collector.metric(kSamplesUnit, kSamplesUnit)
                                            : frames_.collector.metric(map_, kEventsUnit);
    frames_.add_sample(stack_, kernel_count, {frames_.collector.thread({keys_}), column, count});
  }

  Input& input_;
  ListedFrames frames_;
  SkippedLines skipped_;
  // The entry that is being read.
  bool is_open_ = false;
  std::string map_, keys_;
  std::vector<std::uint32_t> stack_;
  std::vector<std::size_t> stack_ends_;
};

}  // namespace

bool sniff(std::string_view head) {
  if (!contains(head, "]: ")) return false;
  while (!head.empty()) {
    const std::string_view line = trim_back(take_until(head, '\n'));
    const bool opens_stack =
        line.starts_with('@') && contains(line, "[") && (line.ends_with('[') || line.ends_with(','));
    if (opens_stack) return true;
  }
  return false;
}

Profile read(Input& input, const ReadOptions& options) { return Reader(input, options.detail).read(); }

}  // namespace profkit::bpftrace
