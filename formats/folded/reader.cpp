#include <fmt/core.h>

#include "formats/folded/folded.h"
#include "formats/io/lines.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/text_map.h"

namespace profkit::folded {
namespace {

constexpr std::size_t kMostDecimals = 9;

/// A count as `digits` divided by ten to the power of `decimals`.
struct Count {
  Cost digits = 0;
  std::size_t decimals = 0;
};

bool is_number(std::string_view word) {
  take_prefix(word, "-");
  const std::string_view whole = take_until(word, '.');
  return !whole.empty() && std::all_of(whole.begin(), whole.end(), is_digit) &&
         std::all_of(word.begin(), word.end(), is_digit);
}

Count parse_count(std::string_view word) {
  const std::string_view whole = take_until(word, '.');
  word = word.substr(0, kMostDecimals);
  while (word.ends_with('0')) word.remove_suffix(1);
  const auto digits = word.empty() ? parse_integer<Cost>(whole) : parse_integer<Cost>(std::string(whole).append(word));
  if (!digits) throw Error("the count does not fit 64 bits");
  return {*digits, word.size()};
}

struct Line {
  std::string_view stack;
  std::string_view count;  ///< Empty if the last word is no number.
};

// main;parse(char const*);malloc 42
Line split_line(std::string_view text) {
  std::size_t start = text.size();
  while (start > 0 && !is_blank(text[start - 1])) --start;
  if (!is_number(text.substr(start))) return {text, {}};
  return {trim(text.substr(0, start)), text.substr(start)};
}

bool is_comment(std::string_view text) { return text.starts_with('#') || text.starts_with("//"); }

/// "libc.so.6`malloc" from DTrace, "libc.so.6!malloc" or "app.exe!main" from other tools. Rust's `vec!` is neither.
std::string_view object_in_name(std::string_view name) {
  const std::size_t end = name.find_first_of("`! (<");
  if (end == std::string_view::npos || end + 1 == name.size()) return {};
  const std::string_view object = name.substr(0, end);
  return name[end] == '`' || (name[end] == '!' && contains(object, ".")) ? object : std::string_view{};
}

class Reader {
 public:
  explicit Reader(Input& input) : input_(input) {}

  Profile read() && {
    ChunkReader chunks(input_);
    TextChunk chunk;
    while (chunks.next(chunk)) {
      for (std::string_view text = chunk.text(); !text.empty();) {
        ++line_;
        const std::string_view line = trim(take_until(text, '\n'));
        if (!line.empty()) read_line(line, text.empty() && chunk.lacks_last_newline);
      }
      previous_ = {};
      path_.clear();
    }
    skipped_.warn(input_, "without a stack and a count");
    if (decimals_ > 0) {
      input_.warn(0, fmt::format("the counts have fractions, so all are multiplied by 1e{}", decimals_));
    }
    profile_.metrics.intern("samples", decimals_ == 0 ? std::string(kSamplesUnit) : fmt::format("1e-{}", decimals_));
    profile_.body = Stacks{std::move(stacks_).finish(), std::move(samples_).finish()};
    return std::move(profile_);
  }

 private:
  struct Step {
    std::size_t end;  // of this frame's name in the line
    StackId stack;
  };

  void read_line(std::string_view text, bool may_be_cut) {
    const Line line = split_line(text);
    if (is_comment(text) && (line.count.empty() || !contains(line.stack, ";"))) return skipped_.add(line_, text);
    if (line.count.empty()) {
      if (may_be_cut) return input_.report_cut_off(line_, "its last line has no count");
      if (contains(text, ";")) input_.fail(line_, "this stack lacks a count at its end: " + excerpt(text));
      return skipped_.add(line_, text);
    }
    try {
      add(read_stack(line.stack), parse_count(line.count));
    } catch (const Error& error) {
      input_.fail(line_, error.what());
    }
  }

  /// Files are mostly sorted, so only the frames after those shared with the previous line are looked up.
  StackId read_stack(std::string_view text) {
    const auto is_shared = [&](const Step& step) {
      return step.end < text.size() && text[step.end] == ';' && text.starts_with(previous_.substr(0, step.end));
    };
    path_.erase(std::partition_point(path_.begin(), path_.end(), is_shared), path_.end());
    previous_ = text;
    StackId stack = path_.empty() ? StackId::none : path_.back().stack;
    for (std::size_t start = path_.empty() ? 0 : path_.back().end + 1; start < text.size();) {
      const std::size_t end = std::min(text.find(';', start), text.size());
      if (end > start) stack = stacks_.push(stack, frame_named(text.substr(start, end - start)));
      path_.push_back({end, stack});
      require_sane_depth(path_.size());
      start = end + 1;
    }
    if (stack != StackId::none) return stack;
    return stacks_.push(stack, symbols_.frames.intern({no_stack_function(symbols_)}));
  }

  FrameId frame_named(std::string_view name) {
    if (const auto known = frames_.find(name); known != frames_.end()) return known->second;
    // The flame graph tools' marks for kernel, inlined and just-in-time frames.
    const FunctionKind kind = name.ends_with("_[k]")   ? FunctionKind::kernel
                              : name.ends_with("_[j]") ? FunctionKind::interpreted
                                                       : FunctionKind::native;
    const FunctionId function = symbols_.intern_function(object_in_name(name), "", name, {.kind = kind});
    return frames_[symbols_.name(function)] = symbols_.frames.intern({function, {}, {}, name.ends_with("_[i]")});
  }

  void add(StackId stack, Count count) {
    for (; decimals_ < count.decimals; ++decimals_) samples_.scale(10);
    for (; count.decimals < decimals_; ++count.decimals) count.digits = multiply_cost(count.digits, 10);
    add_cost(samples_.costs_of({stack}).front(), count.digits);
  }

  Input& input_;
  Profile profile_;
  Symbols& symbols_ = profile_.symbols;
  StackTableBuilder stacks_;
  SampleTableBuilder samples_{1};
  TextMap<FrameId> frames_;
  std::string_view previous_;
  std::vector<Step> path_;
  std::size_t decimals_ = 0;
  std::uint64_t line_ = 0;
  SkippedLines skipped_;
};

}  // namespace

bool sniff(std::string_view head) {
  constexpr int kEnoughLines = 100;
  if (head.find('\0') != std::string_view::npos) return false;
  int with_count = 0;
  int with_stack = 0;
  int others = 0;
  while (!head.empty() && with_count + others < kEnoughLines) {
    const std::string_view text = trim(take_until(head, '\n'));
    if (text.empty() || is_comment(text)) continue;
    const Line line = split_line(text);
    ++(line.count.empty() || line.stack.empty() ? others : with_count);
    if (!line.count.empty() && contains(line.stack, ";")) ++with_stack;
  }
  return with_count > 0 && (others == 0 || with_stack >= others);
}

Profile read(Input& input, const ReadOptions& /*options*/) { return Reader(input).read(); }

}  // namespace profkit::folded
