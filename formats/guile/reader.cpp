#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "formats/common/flat_profile.h"
#include "formats/common/stack_collector.h"
#include "formats/guile/guile.h"
#include "formats/io/lines.h"
#include "formats/io/lisp.h"
#include "libanalysis/support/apportion.h"
#include "libanalysis/support/buckets.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/text_map.h"

namespace profkit::guile {
namespace {

/// "work.scm:8:0"
bool read_place(std::string_view place, FrameText& frame) {
  const std::optional<std::uint32_t> column = take_last_number(place, ':');
  const std::optional<std::uint32_t> line = take_last_number(place, ':');
  if (!column || !line) return false;
  frame = {{frame.function.name, "", place, FunctionKind::interpreted}, *line, *column};
  return true;
}

/// Without a place, it is a primitive. Its name may be only an address, "#x558f58b59f48", as may a procedure's.
FrameText named(FrameText frame, std::string& address) {
  if (!take_prefix(frame.function.name, "#x")) return frame;
  address = "0x" + std::string(frame.function.name);
  frame.function.name = frame.function.file.empty() ? std::string_view(address) : "";
  return frame;
}

/// Turns the labels of both kinds of tree into stacks.
class Labels {
 public:
  explicit Labels(StackCollector& collector) : collector_(collector) {}

  /// Procedures that call each other in turn share a label: "ping at a.scm:4:0, pong at a.scm:5:0".
  StackId push(StackId stack, std::string_view label) {
    for (std::size_t comma = label.find(", "); comma != std::string_view::npos; comma = label.find(", ")) {
      stack = collector_.stacks.push(stack, frame_of(label.substr(0, comma)));
      label.remove_prefix(comma + 2);
    }
    return collector_.stacks.push(stack, frame_of(label));
  }

 private:
  FrameId frame_of(std::string_view label) {
    if (const auto known = frames_.find(label); known != frames_.end()) return known->second;
    FrameText frame{{label}};
    const std::size_t at = label.find(" at ");
    if (at != std::string_view::npos && read_place(label.substr(at + 4), frame))
      frame.function.name = label.substr(0, at);
    std::string address;
    return frames_[labels_[labels_.intern(label)]] = collector_.frame(named(frame, address));
  }

  StackCollector& collector_;
  InternTable<std::string_view, StringId> labels_;
  TextMap<FrameId> frames_;
};

// (#t 60 ("main at a.scm:8:0" 60 ("spin at a.scm:2:0" 18)))
Profile read_list(Input& input, Detail detail) {
  using enum LispReader::Kind;
  StackCollector collector(detail);
  collector.metric(kSamplesUnit, kSamplesUnit);
  Labels labels(collector);
  LispReader lisp(input);
  std::vector<std::pair<StackId, Cost>> path;  // with the samples that no callee has claimed
  for (LispReader::Token token = lisp.next(); token.kind != end || !path.empty(); token = lisp.next()) {
    if (token.kind == close && !path.empty()) {
      if (path.back().second > 0) add_cost(collector.costs_of(path.back().first)[0], path.back().second);
      path.pop_back();
      continue;
    }
    lisp.check(token, open, "a list");
    const std::string_view label = lisp.expect(path.empty() ? atom : string, path.empty() ? "#t" : "a label").text;
    const StackId stack = path.empty() ? StackId::none : labels.push(path.back().first, label);
    const Cost count = lisp.integer("a count");
    if (count < 0 || (!path.empty() && (path.back().second -= count) < 0))
      lisp.fail("a count is more than its caller has left");
    require_sane_depth(path.size());
    path.emplace_back(stack, count);
  }
  return std::move(collector).finish();
}

struct TreeLine {
  std::size_t indent = 0;
  double percent = 0;
  std::string_view label;
};

// "    31.7% alloc at work.scm:6:0"
std::optional<TreeLine> parse_tree_line(std::string_view line) {
  const std::size_t indent = line.size() - trim_front(line).size();
  const std::string_view share = take_word(line);
  if (share.size() < 4 || !share.ends_with('%') || share[share.size() - 3] != '.' || trim(line).empty())
    return std::nullopt;
  const std::optional<double> percent = parse_decimal(share.substr(0, share.size() - 1));
  return percent && *percent >= 0 && *percent <= 100 ? std::optional(TreeLine{indent, *percent, trim(line)})
                                                     : std::nullopt;
}

bool is_flat_header(std::string_view line) {
  return take_word(line) == "time" && take_word(line) == "seconds" && line.ends_with("procedure");
}

/// Both texts give only rounded shares, and the number of samples after them.
class TextReader {
 public:
  TextReader(Input& input, Detail detail) : input_(input), collector_(detail) {
    collector_.metric(kSamplesUnit, kSamplesUnit);
  }

  Profile read() && {
    for_each_line(input_, [&](std::uint64_t number, std::string_view line) { read_line(number, line); });
    if (nodes_.size() > 1 || !flat_shares_.empty())
      input_.fail(0, "the file is cut off: it lacks the line 'Sample count'");
    skipped_.warn(input_, "outside the report");
    if (has_tree_ && !flat_rows_.empty()) input_.fail(0, "it holds both a flat report and a tree; save only the tree");
    const Column<FunctionId, FunctionId> shortest = flat_names_.shortest_names();
    for (FlatRow& row : flat_rows_) row.function = shortest[row.function];
    Profile profile = std::move(collector_).finish();
    if (!flat_rows_.empty())
      profile.body = flat_graph(flat_rows_, profile.symbols, input_, "(statprof-fetch-call-tree) has them");
    if (!is_rounded_) return profile;
    input_.warn(0,
                "its percentages are too coarse for its samples, so all figures are estimates; "
                "(statprof-fetch-call-tree) is exact");
    profile.metadata.provenance.has_estimated_paths = true;
    profile.metadata.provenance.has_estimated_self = true;
    return profile;
  }

 private:
  struct Node {
    StackId stack{};
    std::uint32_t parent = 0;
    double percent = 100;
  };

  void read_line(std::uint64_t number, std::string_view line) {
    if (take_prefix(line, "Sample count: ")) {
      const std::optional<Cost> count = parse_integer<Cost>(line);
      if (!count || *count < 0 || *count > Cost{1} << 50) input_.fail(number, "this is no count: " + excerpt(line));
      finish_tree(*count);
      finish_flat(*count);
    } else if (is_flat_header(line)) {
      flat_has_calls_ = contains(line, "calls");
    } else if (line == "---" || line.starts_with('%') || line.starts_with("Total time: ") ||
               line == "No samples recorded.") {
      return;
    } else if (flat_has_calls_) {
      read_flat_line(number, line);
    } else if (const std::optional<TreeLine> node = parse_tree_line(line)) {
      while (!path_.empty() && path_.back().first >= node->indent) path_.pop_back();
      const std::uint32_t parent = path_.empty() ? 0 : path_.back().second;
      path_.emplace_back(node->indent,
                         nodes_.push_back({labels_.push(nodes_[parent].stack, node->label), parent, node->percent}));
    } else if (nodes_.size() > 1) {
      input_.report_damage(number, "this is no line of the tree: " + excerpt(line));
    } else {
      skipped_.add(number, line);
    }
  }

  // "100.00  0.67  0.04  150049  work.scm:3:0:fib". Its "cumulative" seconds count recursive frames again and again.
  void read_flat_line(std::uint64_t number, std::string_view line) {
    std::string_view rest = line;
    const std::optional<double> share = parse_decimal(take_word(rest));
    const bool has_seconds = parse_decimal(take_word(rest)) && parse_decimal(take_word(rest));
    const std::optional<std::int64_t> calls =
        flat_has_calls_ == true ? parse_integer<std::int64_t>(take_word(rest)) : std::nullopt;
    rest = trim(rest);
    if (!share || *share < 0 || *share > 100 || !has_seconds || (flat_has_calls_ == true && calls.value_or(-1) < 0) ||
        rest.empty())
      return input_.report_damage(number, "this is no line of the table: " + excerpt(line));
    take_prefix(rest, "anon ");
    FrameText frame{{rest}};
    for (std::size_t end = 0; end < rest.size() && frame.function.file.empty();) {
      end = std::min(rest.find(':', end + 1), rest.size());
      if (read_place(rest.substr(0, end), frame)) frame.function.name = rest.substr(std::min(end + 1, rest.size()));
    }
    std::string address;
    flat_rows_.push_back({flat_names_.intern(named(frame, address)), 0, calls});
    flat_shares_.push_back(*share);
  }

  /// Whole counts near these shares of `total` that add up to at most `limit`, or to just that if `takes_all`.
  template <typename Share, typename Give>
  void recover_counts(Cost total, std::size_t count, Share share, Cost limit, bool takes_all, Give give) {
    const auto nearest = [&](std::size_t i) { return std::round(share(i) / 100 * static_cast<double>(total)); };
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += nearest(i);
    apportion(takes_all || sum > static_cast<double>(limit) ? limit : static_cast<Cost>(sum), count, nearest, give);
  }

  void finish_tree(Cost total) {
    if (nodes_.size() == 1) return;
    has_tree_ = true;
    constexpr Cost kMostExact = 1000;  // with one decimal in each percentage
    is_rounded_ |= total > kMostExact;
    const Buckets children(nodes_.size(), nodes_.size() - 1, [&](std::size_t row) { return nodes_[row + 1].parent; });
    Column<Cost> counts(nodes_.size(), total);
    for (const std::size_t row : nodes_.ids()) {
      const std::span<const std::uint32_t> callees = children[row];
      const auto percent_of = [&](std::size_t i) { return nodes_[callees[i] + 1].percent; };
      const auto move_to_callee = [&](std::size_t i, Cost count) {
        counts[callees[i] + 1] = count;
        counts[row] -= count;
      };
      recover_counts(total, callees.size(), percent_of, counts[row], row == 0 && is_rounded_, move_to_callee);
      if (counts[row] > 0) add_cost(collector_.costs_of(nodes_[row].stack)[0], counts[row]);
    }
    nodes_.resize(1);
    path_.clear();
  }

  void finish_flat(Cost total) {
    constexpr Cost kMostExact = 10'000;  // with two decimals in each percentage
    constexpr double kRounding = 0.005;
    is_rounded_ |= total > kMostExact && !flat_shares_.empty();
    const double sum = std::accumulate(flat_shares_.begin(), flat_shares_.end(), 0.0);
    const double doubt = kRounding * static_cast<double>(flat_shares_.size() + 1);
    const bool is_whole = flat_shares_.empty() || total == 0 || sum + doubt >= 100;
    if (!is_whole) input_.report_cut_off(0, fmt::format("its rows add up to only {:.0f}%", sum));
    const std::size_t first = flat_rows_.size() - flat_shares_.size();
    recover_counts(
        total, flat_shares_.size(), [&](std::size_t i) { return flat_shares_[i]; }, total, is_whole,
        [&](std::size_t i, Cost count) { flat_rows_[first + i].self = count; });
    flat_shares_.clear();
    flat_has_calls_.reset();
  }

  Input& input_;
  StackCollector collector_;
  Labels labels_{collector_};
  Column<Node> nodes_ = Column<Node>(1);
  std::vector<std::pair<std::size_t, std::uint32_t>> path_;  // indentation and node
  ScriptNames flat_names_{collector_.profile.symbols};
  std::optional<bool> flat_has_calls_;  // nothing outside a flat table
  std::vector<FlatRow> flat_rows_;
  std::vector<double> flat_shares_;
  bool has_tree_ = false, is_rounded_ = false;
  SkippedLines skipped_;
};

bool is_list(std::string_view head) { return trim_space(head).starts_with("(#t"); }

}  // namespace

bool sniff(std::string_view head) {
  constexpr int kEnoughLines = 100;
  if (is_list(head) || trim_space(head).starts_with("No samples recorded.") ||
      trim_space(head).starts_with("---\nSample count: "))
    return true;
  for (int lines = 0; !head.empty() && lines < kEnoughLines; ++lines) {
    const std::string_view line = trim_back(take_until(head, '\n'));
    const std::optional<TreeLine> node = parse_tree_line(line);
    if (is_flat_header(line) || (node && (contains(node->label, ".scm:") || node->label.starts_with("#x"))))
      return true;
  }
  return false;
}

Profile read(Input& input, const ReadOptions& options) {
  return is_list(input.peek(1 << 14)) ? read_list(input, options.detail) : TextReader(input, options.detail).read();
}

}  // namespace profkit::guile
