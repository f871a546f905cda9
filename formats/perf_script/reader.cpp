#include <map>
#include <thread>

#include "formats/common/legend.h"
#include "formats/common/perf_events.h"
#include "formats/common/provenance_text.h"
#include "formats/common/stack_collector.h"
#include "formats/common/time_span.h"
#include "formats/perf_script/frame_resolver.h"
#include "formats/perf_script/perf_script.h"
#include "libanalysis/model/truncated_stacks.h"
#include "libanalysis/support/parallel.h"
#include "libanalysis/support/text.h"

namespace profkit::perf_script {
namespace {

/// Adds parsed chunks to a profile, in the file's order.
class Collector {
 public:
  Collector(Input& input, const ReadOptions& options)
      : input_(input), detail_(options.detail), resolver_(profile_.symbols, detail_, options.binaries) {}

  /// Our own files begin with a legend for each metric.
  void declare(const Legend& legend) {
    const std::size_t column = profile_.metrics.intern(legend.get("metric"), legend.get("unit"));
    if (const std::string_view event = legend.get("periods-of"); !event.empty())
      events_.declare(event).periods = column;
    if (const std::string_view event = legend.get("records-of"); !event.empty()) events_.declare(event).counts = column;
    resolver_.take_as_ours();
    if (legend.get("default").empty()) return;
    if (column > 0) profile_.metrics.default_name = legend.get("metric");
    if (legend.get("times") == "made-up") detail_.times = has_true_times_ = false;
    legend.apply_to(profile_.metadata);
  }

  void add(const ParsedChunk& chunk) {
    if (chunk.text.lacks_last_newline && ends_in_mid_line(chunk)) cut_off_line_ = lines_ + chunk.line_count;
    for (const auto& [line, error] : chunk.errors) {
      if (chunk.text.lacks_last_newline && line == chunk.line_count) {
        cut_off_line_ = lines_ + line;
      } else {
        input_.report_damage(lines_ + line, error);
      }
    }

    // A sample that lacks its outer frames would mislead more than a missing one.
    const std::size_t count = chunk.samples.size() - (cut_off_line_ > 0 && !chunk.samples.empty() ? 1 : 0);
    for (std::size_t index = 0; index < count; ++index) {
      const ParsedSample& sample = chunk.samples[index];
      const std::size_t end =
          index + 1 < chunk.samples.size() ? chunk.samples[index + 1].first_frame : chunk.stack_lines.size();
      try {
        add_sample(chunk, sample, end);
      } catch (const Error& error) {
        input_.fail(lines_ + sample.line, error.what());
      }
    }
    skipped_.add(chunk.skipped, lines_);
    lines_ += chunk.line_count;
    ends_in_stack_ = chunk.ends_in_stack;
  }

  Profile finish() && {
    if (cut_off_line_ > 0) {
      input_.report_cut_off(cut_off_line_, "its last line is incomplete");
    } else if (ends_in_stack_) {
      input_.warn(lines_, "the file may be cut off: no blank line closes its last stack");
    }
    skipped_.warn(input_, "of unknown kind");
    while (!deferred_.empty()) join_deferred(deferred_.begin()->first, {});
    if (profile_.metrics.stored.empty()) profile_.metrics.intern(kSamplesUnit, kSamplesUnit);
    samples_.widen(profile_.metrics.stored.size());
    profile_.body = Stacks{std::move(stacks_).finish(), std::move(samples_).finish()};
    if (has_true_times_) profile_.metadata.duration = span_.duration();
    events_.warn_of_outliers(profile_, input_);
    if (!has_higher_limit_) mark_truncated_stacks(profile_, full_stacks_);
    resolver_.finish(*profile_.stacks(), input_);
    return std::move(profile_);
  }

 private:
  struct Record {
    Sample sample;
    Events::Id event;
    Cost period = 0;
  };

  /// Without its '\n', a last line counts as whole if it ends like the frames before it.
  static bool ends_in_mid_line(const ParsedChunk& chunk) {
    std::string_view text = chunk.text.text();
    text = trim_back(text.substr(0, text.size() - 1));
    const std::string_view last = text.substr(text.rfind('\n') + 1);
    if (has_only_last_fields(last)) return false;
    if (text.ends_with('\n') || last.starts_with('#') || last.starts_with('|') || parse_source_line(last)) return false;
    const auto has_object = [](const StackLine* line) { return !line->frame.object.empty(); };
    if (!std::any_of(chunk.stack_lines.begin(), chunk.stack_lines.end(), has_object)) return false;
    const std::optional<HeaderLine> header = last.starts_with('\t') ? std::nullopt : parse_header(last);
    if (header && is_side_record(*header)) return false;
    const std::optional<FrameLine> frame = parse_frame(header ? frame_in_header(*header) : last);
    return !frame || (frame->object.empty() && !frame->inlined);
  }

  void add_sample(const ParsedChunk& chunk, const ParsedSample& sample, std::size_t end) {
    const HeaderLine& header = sample.header;
    const std::span<StackLine* const> lines(chunk.stack_lines.begin() + sample.first_frame,
                                            chunk.stack_lines.begin() + end);
    // A deferred stack comes in two records, joined by a cookie: first the kernel's frames, later the user's.
    const bool has_cookie = !lines.empty() && lines.back()->frame.symbol == "(cookie)";
    require_sane_depth(lines.size());
    frames_.clear();
    resolver_.resolve(chunk, sample.first_frame, end - (has_cookie ? 1 : 0), frames_);
    if (std::string_view rest = trim(header.rest); take_prefix(rest, "DEFERRED CALLCHAIN [cookie: ")) {
      return join_deferred(parse_integer<std::uint64_t>(take_until(rest, ']'), 16).value_or(0), frames_);
    }
    Record record{
        .sample = {.labels = labels_of(header)}, .event = event_of(header), .period = header.period.value_or(1)};
    if (detail_.times && header.time > 0) record.sample.time = *header.time;
    if (header.time > 0) span_.add(*header.time);
    if (has_cookie) {
      deferred_[lines.back()->frame.address].emplace_back(record, frames_);
    } else {
      store(record, frames_);
    }
  }

  void join_deferred(std::uint64_t cookie, const Column<FrameId>& user_frames) {
    for (const auto& [record, kernel_frames] : deferred_[cookie]) {
      Column<FrameId> frames = user_frames;
      frames.append(kernel_frames.begin(), kernel_frames.size());
      store(record, frames);
    }
    deferred_.erase(cookie);
  }

  void store(Record record, Column<FrameId>& frames) {
    if (frames.empty()) frames.push_back(profile_.symbols.frames.intern({no_stack_function(profile_.symbols)}));
    record.sample.stack = stacks_.push_path(frames);
    if (frames.size() >= kDefaultMaxStack) note_depth(record.sample.stack, frames);
    events_.count(record.event, record.period, samples_.queue(record.sample));
  }

  /// perf's limit counts no inlined frames. It is on a whole chain of frame pointers, but on DWARF's user frames alone.
  void note_depth(StackId stack, std::span<const FrameId> frames) {
    const Symbols& symbols = profile_.symbols;
    std::size_t all = 0, user = 0;
    for (const FrameId id : frames) {
      if (symbols.frames[id].inlined) continue;
      ++all;
      if (symbols.details(symbols.frames[id].function).kind != FunctionKind::kernel) ++user;
    }
    if (all == kDefaultMaxStack || user == kDefaultMaxStack) full_stacks_.push_back(stack);
    has_higher_limit_ |= user > kDefaultMaxStack && symbols.name(symbols.frames[frames[0]].function) != kTruncationName;
  }

  Events::Id event_of(const HeaderLine& header) {
    if (const auto known = event_ids_.find(header.event); known != event_ids_.end()) return known->second;
    const Events::Id event = events_.add(profile_.metrics, header.event, header.period.has_value());
    samples_.widen(profile_.metrics.stored.size());
    return event_ids_[std::string(header.event)] = event;
  }

  LabelSetId labels_of(const HeaderLine& header) {
    if (header.command == kNoThread) return LabelSetId::none;
    Symbols& symbols = profile_.symbols;
    if (symbols.strings[command_] != header.command) command_ = symbols.strings.intern(header.command);
    const std::int64_t process = detail_.labels ? header.process.value_or(-1) : -1;
    const std::int64_t thread = detail_.labels ? header.thread.value_or(-1) : -1;
    const std::int64_t cpu = detail_.labels ? header.cpu.value_or(-1) : -1;
    const auto [entry, is_new] = label_sets_.try_emplace({command_, process, thread, cpu});
    if (!is_new) return entry->second;
    const auto known = [](std::int64_t id) { return id >= 0 ? std::optional(id) : std::nullopt; };
    return entry->second = intern_thread(
               symbols, {header.command == kNoCommand ? "" : header.command, known(process), known(thread), known(cpu)},
               detail_);
  }

  Input& input_;
  Detail detail_;
  Profile profile_;
  FrameResolver resolver_;
  TimeSpan span_;
  bool has_true_times_ = true;
  StackTableBuilder stacks_;
  SampleTableBuilder samples_;
  Column<FrameId> frames_;
  std::map<std::string, Events::Id, std::less<>> event_ids_;
  Events events_;
  absl::flat_hash_map<std::tuple<StringId, std::int64_t, std::int64_t, std::int64_t>, LabelSetId> label_sets_;
  StringId command_{};
  std::map<std::uint64_t, std::vector<std::pair<Record, Column<FrameId>>>> deferred_;
  SkippedLines skipped_;
  std::uint64_t lines_ = 0;
  std::uint64_t cut_off_line_ = 0;
  bool ends_in_stack_ = false;
  std::vector<StackId> full_stacks_;
  bool has_higher_limit_ = false;
};

class Worker : public OrderedWorker {
 public:
  Worker(ChunkReader& chunks, Collector& collector, ChunkParser& parser)
      : chunks_(chunks), collector_(collector), parser_(parser) {}

  bool fetch() override { return chunks_.next(chunk_.text); }
  void work() override { parser_.parse(chunk_); }
  void commit() override { collector_.add(chunk_); }

 private:
  ChunkReader& chunks_;
  Collector& collector_;
  ChunkParser& parser_;
  ParsedChunk chunk_;
};

std::vector<std::string> first_comments(Input& input) {
  constexpr std::size_t kLongestLegends = 1 << 20;  // enough for all metrics
  std::vector<std::string> comments;
  if (!trim_space(input.peek(1 << 10)).starts_with('#')) return comments;
  for (std::string_view head = input.peek(kLongestLegends); !head.empty();) {
    const std::string_view line = trim(take_until(head, '\n'));
    if (!line.empty() && !line.starts_with('#')) break;
    comments.emplace_back(line);
  }
  return comments;
}

/// Nothing if `head` does not look like the output of perf script.
std::optional<Dialect> dialect_of(std::string_view head) {
  constexpr int kEnoughLines = 50;
  std::optional<Dialect> dialect;
  bool follows_header = false;
  for (int lines = 0; !head.empty() && lines < kEnoughLines;) {
    const std::string_view line = trim_back(take_until(head, '\n'));
    if (line.empty() || is_annotation(line) || has_only_last_fields(line)) continue;
    ++lines;
    try {
      const std::optional<HeaderLine> header = line.starts_with('\t') ? std::nullopt : parse_header(line);
      const bool has_frame = !frame_in_header(header ? *header : parse_bare_header(line)).empty();
      if (header && (has_frame || (header->time && (header->thread || !header->event.empty())))) {
        return Dialect::full_headers;
      }
      const bool is_frame = !header && parse_frame(line);
      if (is_frame && follows_header) return Dialect::full_headers;
      // A count of folded stacks can be as wide as an address, but is not padded.
      const std::size_t last_blank = line.rfind(' ');
      const bool ends_in_count = last_blank > 0 && last_blank != std::string_view::npos &&
                                 line[last_blank - 1] != ' ' &&
                                 line.find_first_not_of("0123456789", last_blank + 1) == std::string_view::npos;
      if (lines <= 2 && ((has_frame && !ends_in_count) || (is_frame && line.starts_with('\t'))))
        dialect = Dialect::bare_headers;
      follows_header = header.has_value();
    } catch (const Error&) {
      return Dialect::full_headers;  // with a period that the reader will report
    }
  }
  return dialect;
}

}  // namespace

bool sniff(std::string_view head) {
  return dialect_of(head) || (head.starts_with("# ========") && contains(head, "\n# perf version"));
}

Profile read(Input& input, const ReadOptions& options) {
  constexpr std::size_t kLongestPreamble = 1 << 24;
  std::optional<Dialect> found;
  for (std::size_t size = 1 << 14; !found && size <= kLongestPreamble; size *= 4) found = dialect_of(input.peek(size));
  const Dialect dialect = found.value_or(Dialect::full_headers);

  constexpr std::size_t kChunkSize = 1 << 18;  // it stays in the cache from reading to parsing
  ChunkReader chunks(input, {.record_end = [&](std::string_view lines) { return before_last_sample(lines, dialect); },
                             .size = kChunkSize});
  Collector collector(input, options);
  const std::vector<std::string> comments = first_comments(input);
  for (const std::string& comment : comments) {
    if (const std::optional<Legend> legend = Legend::parse(comment)) collector.declare(*legend);
  }
  std::map<std::thread::id, ChunkParser> parsers;
  run_in_order({.threads = options.threads, .pieces_per_thread = kPiecesAhead}, [&] {
    ChunkParser& parser = parsers.try_emplace(std::this_thread::get_id(), dialect).first->second;
    return std::make_unique<Worker>(chunks, collector, parser);
  });
  Profile profile = std::move(collector).finish();
  for (std::string_view comment : comments) {
    if (take_prefix(comment, "# ")) read_provenance(comment, profile.metadata.provenance);
  }
  return profile;
}

}  // namespace profkit::perf_script
