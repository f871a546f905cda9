#include <fmt/format.h>

#include "formats/common/frame_spelling.h"
#include "formats/common/legend.h"
#include "formats/folded/folded.h"
#include "formats/io/lines.h"
#include "libanalysis/model/sampling.h"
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

/// Where the frame that starts at `start` ends. Java's "Lshop/Cart;::total" has a semicolon of its own.
std::size_t end_of_frame(std::string_view text, std::size_t start) {
  std::size_t end = std::min(text.find(';', start), text.size());
  if (text[start] == 'L' && text.substr(end).starts_with(";::")) end = std::min(text.find(';', end + 1), text.size());
  return end;
}

class Reader {
 public:
  Reader(Input& input, Detail detail) : input_(input), detail_(detail) {}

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
    if (is_difference())
      input_.fail(0, "every stack has two counts, as in a difference; give the two profiles to `profkit diff`");
    skipped_.warn(input_, "without a stack and a count");
    if (decimals_ > 0) {
      input_.warn(0, fmt::format("the counts have fractions, so all are multiplied by 1e{}", decimals_));
    }
    profile_.metrics.intern(kSamplesUnit, decimals_ == 0 ? std::string(kSamplesUnit) : fmt::format("1e-{}", decimals_));
    profile_.body = Stacks{std::move(stacks_).finish(), std::move(samples_).finish()};
    names_.shorten(profile_.stacks()->table);
    if (legend_ && decimals_ == 0) legend_->apply_to(profile_);
    infer_period_from_divisor(profile_);
    return std::move(profile_);
  }

 private:
  struct Step {
    std::size_t end;  // of this frame's name in the line
    Sample sample;
  };

  void read_line(std::string_view text, bool may_be_cut) {
    const Line line = split_line(text);
    if (is_comment(text) && !is_stack_after_all(line, text)) return read_comment(text);
    if (line.count.empty()) {
      if (may_be_cut) return input_.report_cut_off(line_, "its last line has no count");
      if (contains(text, ";"))
        return input_.report_damage(line_, "this stack lacks a count at its end: " + excerpt(text));
      return skipped_.add(line_, text);
    }
    try {
      if (stack_lines_++ == lines_with_two_counts_ && !legend_ && !split_line(line.stack).count.empty())
        ++lines_with_two_counts_;
      const Count count = parse_count(line.count);
      add(read_stack(line.stack), count);
    } catch (const Error& error) {
      input_.report_damage(line_, error.what());
    }
  }

  /// A name can begin like a comment, as those of Emacs's closures do.
  bool is_stack_after_all(const Line& line, std::string_view text) const {
    if (line.count.empty()) return false;
    return contains(line.stack, ";") || text.starts_with("#<") || (has_whole_names_ && !Legend::parse(text));
  }

  /// A name can end in a number too, but hardly every leaf's.
  bool is_difference() const { return stack_lines_ > 1 && lines_with_two_counts_ == stack_lines_; }

  void read_comment(std::string_view text) {
    if (const std::optional<Legend> legend = Legend::parse(text)) {
      if (legend_ && !legend_->agrees_on_metric(*legend))
        input_.fail(line_, "it joins files of different metrics; give them as separate inputs");
      legend->apply_to(profile_.metadata);
      legend_ = legend;
      has_whole_names_ = legend->get("names") == "whole";
      has_command_ = legend->get("root") == "command";
      path_.clear();
    } else if (text.starts_with("# austin:")) {
      is_from_austin_ = true;
    } else if (is_from_austin_) {
      read_austin_setting(text);
    } else {
      skipped_.add(line_, text);
    }
  }

  // # interval: 100
  // # mode: wall
  void read_austin_setting(std::string_view text) {
    if (take_prefix(text, "# interval: ")) interval_ = text;
    if (!take_prefix(text, "# mode: ")) return;
    Legend& legend = legend_.emplace();
    legend.set("metric", text);
    legend.set("unit", text == "memory" ? "bytes" : "microseconds");
    if (text != "memory") legend.set("period", interval_);
  }

  /// Files are mostly sorted, so only the frames after those shared with the previous line are looked up.
  Sample read_stack(std::string_view text) {
    const auto is_shared = [&](const Step& step) {
      return step.end < text.size() && text[step.end] == ';' && text.starts_with(previous_.substr(0, step.end));
    };
    path_.erase(std::partition_point(path_.begin(), path_.end(), is_shared), path_.end());
    previous_ = text;

    Sample sample = path_.empty() ? Sample{} : path_.back().sample;
    for (std::size_t start = path_.empty() ? 0 : path_.back().end + 1; start < text.size();) {
      const std::size_t end = end_of_frame(text, start);
      const std::string_view name = trim(text.substr(start, end - start));
      const bool is_label = sample.stack == StackId::none && take_label(name, text.substr(end), sample.labels);
      if (!is_label && !name.empty()) sample.stack = stacks_.push(sample.stack, frame_named(name));
      path_.push_back({end, sample});
      require_sane_depth(path_.size());
      start = end + 1;
    }
    if (sample.stack == StackId::none)
      sample.stack = stacks_.push(StackId::none, symbols_.frames.intern({no_stack_function(symbols_)}));
    return sample;
  }

  /// The first frames may name a thread: "P123;T0:456" from Austin, "tid:456" from Python, or our own command.
  bool take_label(std::string_view name, std::string_view rest, LabelSetId& labels) {
    ThreadText thread;
    if (has_command_ && path_.empty()) {
      thread.name = name;
    } else if (has_whole_names_) {
      return false;
    } else if (path_.empty() && rest.starts_with(";T") && take_prefix(name, "P")) {
      process_ = thread.process = parse_integer<std::int64_t>(name);
    } else if (path_.size() == 1 && path_.front().sample.stack == StackId::none && process_ && take_prefix(name, "T")) {
      name.remove_prefix(name.find(':') + 1);
      thread = {.process = process_, .id = parse_integer<std::int64_t>(name)};
    } else if (path_.empty() && take_prefix(name, "tid:")) {
      thread.id = parse_integer<std::int64_t>(name);
    }
    if (thread.name.empty() && !thread.process && !thread.id) return false;
    labels = intern_thread(symbols_, thread, detail_);
    return true;
  }

  /// Lines are kept whatever the detail, since they are few and writing gives them back.
  FrameId frame_named(std::string_view name) {
    if (const auto known = frames_.find(name); known != frames_.end()) return known->second;
    const FrameText text = has_whole_names_ ? FrameText{{name}} : read_frame(name);
    const FunctionId function = names_.intern(text);
    // A frame that is marked as inlined does not tell its kind.
    if (text.function.kind != FunctionKind::native) symbols_.set_kind(function, text.function.kind);
    const Position position{text.line > 0 ? symbols_.functions()[function].file : FileId::none, text.line};
    const std::string_view key =
        symbols_.name(function) == name ? symbols_.name(function) : spellings_[spellings_.intern(name)];
    return frames_[key] = symbols_.frames.intern({function, {}, position, text.inlined});
  }

  void add(const Sample& sample, Count count) {
    for (; decimals_ < count.decimals; ++decimals_) samples_.scale(0, 10);
    for (; count.decimals < decimals_; ++count.decimals) count.digits = multiply_cost(count.digits, 10);
    add_cost(samples_.costs_of(sample).front(), count.digits);
  }

  Input& input_;
  Detail detail_;
  Profile profile_;
  Symbols& symbols_ = profile_.symbols;
  ScriptNames names_{symbols_};
  InternTable<std::string_view, StringId> spellings_;
  std::optional<Legend> legend_;
  bool has_whole_names_ = false, has_command_ = false, is_from_austin_ = false;
  std::string interval_;
  std::optional<std::int64_t> process_;
  StackTableBuilder stacks_;
  SampleTableBuilder samples_{1};
  TextMap<FrameId> frames_;
  std::string_view previous_;
  std::vector<Step> path_;
  std::size_t decimals_ = 0;
  std::uint64_t line_ = 0;
  std::uint64_t stack_lines_ = 0, lines_with_two_counts_ = 0;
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
    if (is_comment(text) && text.ends_with(" 0") && Legend::parse(text)) return true;
    if (text.empty() || is_comment(text)) continue;
    const Line line = split_line(text);
    ++(line.count.empty() || line.stack.empty() ? others : with_count);
    if (!line.count.empty() && contains(line.stack, ";")) ++with_stack;
  }
  return with_count > 0 && (others == 0 || with_stack >= others);
}

Profile read(Input& input, const ReadOptions& options) { return Reader(input, options.detail).read(); }

}  // namespace profkit::folded
