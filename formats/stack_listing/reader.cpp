#include "formats/common/listed_frames.h"
#include "formats/io/lines.h"
#include "formats/stack_listing/stack_listing.h"
#include "libanalysis/support/text.h"

// What bcc's tools and DTrace print: indented frames, innermost first, and then a count on a line of its own.
//
//     finish_task_switch                      genunix`cv_wait+0x61
//     --                                      libc.so.1`read+0x15
//     read                                    a.out`main+0x1c
//     -                cat (1234)              12
//         12
namespace profkit::stack_listing {
namespace {

/// "-    cat (1234)" from profile and offcputime, "cat [1234]" from stackcount, or "target: cat 1234" from offwaketime.
std::optional<ThreadText> read_process(std::string_view line) {
  std::optional<std::uint32_t> id;
  if (take_prefix(line, "target: ") || take_prefix(line, "waker: ")) {
    id = take_last_number(line, ' ');
  } else {
    const bool has_dash = take_prefix(line, "- ");
    if (!take_suffix(line, has_dash ? ")" : "]")) return std::nullopt;
    id = take_last_number(line, has_dash ? '(' : '[');
    if (!id || !line.ends_with(' ')) return std::nullopt;
  }
  return ThreadText{without_bytes_quotes(trim(line)), id};
}

std::size_t indent_of(std::string_view line) { return line.size() - trim_front(line).size(); }

class Reader {
 public:
  Reader(Input& input, Detail detail) : input_(input), frames_(detail) {}

  Profile read() && {
    const std::uint64_t last_line =
        for_each_record(input_, [&](std::uint64_t number, std::string_view line) { read_line(number, line); });
    if (!stack_.empty()) input_.report_cut_off(last_line, "its last stack has no count");
    skipped_.warn(input_, "outside its stacks");
    return std::move(frames_).finish();
  }

 private:
  void read_line(std::uint64_t number, std::string_view line) {
    const std::size_t indent = indent_of(line);
    line.remove_prefix(indent);
    if (indent == 0) return read_heading(number, line);
    if (const std::optional<Cost> count = parse_integer<Cost>(line)) return add_sample(*count);
    if (std::exchange(is_probe_due_, false) && is_digit(line.front())) return;
    if (line.find_first_not_of("- ") == std::string_view::npos) {
      kernel_count_ = stack_.size();
    } else if (const std::optional<ThreadText> process = read_process(line)) {
      labels_ = frames_.collector.thread(*process);
    } else {
      // DTrace indents the other parts of a key less than the frames.
      if (stack_.size() == 1 && indent > first_indent_) {
        labels_ = frames_.collector.thread({frames_.text(stack_.front())});
        stack_.clear();
      }
      if (stack_.empty()) first_indent_ = indent;
      require_sane_depth(stack_.size());
      if (indent >= first_indent_) stack_.push_back(frames_.add(line));
    }
  }

  void read_heading(std::uint64_t number, std::string_view line) {
    const bool is_off_cpu =
        line.starts_with("Tracing off-CPU time (us)") || line.starts_with("Tracing blocked time (us)");
    if (is_off_cpu) metric_ = {"offcpu-time", "microseconds"};
    if (line.starts_with("Tracing ") && contains(line, " functions for ")) metric_ = {"calls", kEventsUnit};
    // DTrace lists the probe that ended it, with the processor and an id.
    is_probe_due_ = line.starts_with("CPU ");
    constexpr std::string_view kKnown[] = {"Tracing ", "Sampling ", "^C", "CPU ", "dtrace: ", "Detaching"};
    if (std::ranges::none_of(kKnown, [&](std::string_view start) { return line.starts_with(start); }))
      skipped_.add(number, line);
  }

  void add_sample(Cost count) {
    // Without a line between them, the kernel's frames end where it was entered.
    for (std::size_t level = stack_.size(); kernel_count_ == 0 && level-- > 0;) {
      if (frames_.enters_kernel(stack_[level])) kernel_count_ = level + 1;
    }
    const std::size_t column = frames_.collector.metric(metric_.first, metric_.second);
    frames_.add_sample(stack_, std::exchange(kernel_count_, 0),
                       {std::exchange(labels_, LabelSetId::none), column, count});
    stack_.clear();
  }

  Input& input_;
  ListedFrames frames_;
  SkippedLines skipped_;
  std::pair<std::string_view, std::string_view> metric_{kSamplesUnit, kSamplesUnit};
  bool is_probe_due_ = false;
  // The stack that is being read.
  std::vector<std::uint32_t> stack_;
  std::size_t kernel_count_ = 0, first_indent_ = 0;
  LabelSetId labels_{};
};

}  // namespace

bool sniff(std::string_view head) {
  constexpr int kMostHeadings = 12;
  int headings = 0;
  bool has_frame = false;
  while (!head.empty() && headings <= kMostHeadings) {
    const std::string_view line = trim_back(take_until(head, '\n'));
    if (line.empty()) continue;
    // perf script and indented JSON can have a number on a line of its own too.
    if (line.starts_with('\t') || trim_front(line).starts_with('"')) return false;
    const bool is_count = parse_integer<Cost>(trim_front(line)).has_value();
    if (indent_of(line) > 0 && is_count && has_frame) return true;
    has_frame = indent_of(line) > 0 && !is_count;
    headings += indent_of(line) == 0 ? 1 : 0;
  }
  return false;
}

Profile read(Input& input, const ReadOptions& options) { return Reader(input, options.detail).read(); }

}  // namespace profkit::stack_listing
