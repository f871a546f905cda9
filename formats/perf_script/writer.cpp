#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "formats/common/legend.h"
#include "formats/perf_script/perf_script.h"
#include "formats/perf_script/syntax.h"
#include "libanalysis/model/event_name.h"
#include "libanalysis/model/sampling.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit::perf_script {
namespace {

struct Event {
  std::string name;
  std::size_t column = 0;
  std::optional<std::size_t> count_column{};
  Metric periods{}, counts{};  ///< What its records must carry.
};

std::string event_name(const Metric& metric) { return percent_encoded(or_unknown(metric.name), " "); }

void subtract(Metric& metric, std::optional<std::size_t> column) {
  if (column) metric.terms.push_back({*column, -1});
}

/// The default comes first, since other readers take only the first.
std::vector<Event> events_of(const Metrics& metrics) {
  std::vector<bool> is_count(metrics.stored.size());
  for (std::size_t column = 0; column < is_count.size(); ++column) {
    if (const auto counts = count_column_of(metrics, column)) is_count[*counts] = true;
  }
  std::vector<Event> events;
  for (std::size_t column = 0; column < is_count.size(); ++column) {
    if (is_count[column]) continue;
    Event event{event_name(metrics.stored[column]), column, count_column_of(metrics, column), metrics.stored[column]};
    if (event.count_column) event.counts = metrics.stored[*event.count_column];
    events.insert(column == metrics.default_column() ? events.begin() : events.end(), std::move(event));
  }
  // A reader adds up the kinds of core by itself.
  for (const Event& part : events) {
    if (!EventName(part.name).is_of_one_core_kind()) continue;
    for (Event& sum : events) {
      if (sum.name != EventName(part.name).on_all_cores()) continue;
      subtract(sum.periods, part.column);
      subtract(sum.counts, part.count_column);
    }
  }
  return events;
}

void require_no_negative_costs(const Profile& profile) {
  const CostTable<Sample>& samples = profile.stacks()->samples;
  for (const std::size_t row : samples.ids()) {
    for (const Metric& metric : profile.metrics.stored) {
      if (metric.of(samples.costs(row)) < 0)
        throw Error(fmt::format("perf script text cannot hold the negative costs of '{}'", metric.name));
    }
  }
}

void write_legends(const Profile& profile, const std::vector<Event>& events, bool has_times, Output& out) {
  const Metrics& metrics = profile.metrics;
  for (std::size_t column = 0; column < metrics.stored.size(); ++column) {
    Legend legend;
    if (column == metrics.default_column()) {
      legend = Legend::of(profile, metrics.stored[column]);
      legend.set("default", "yes");
      if (!has_times) legend.set("times", "made-up");
    } else {
      legend.set("metric", metrics.stored[column].name);
      legend.set("unit", metrics.stored[column].unit);
    }
    for (const Event& event : events) {
      if (event.column == column) legend.set("periods-of", event.name);
      if (event.count_column == column) legend.set("records-of", event.name);
    }
    out << "# " << legend.text() << '\n';
  }
}

// my pool  19498/19498
std::string thread_text(const Symbols& symbols, LabelSetId labels) {
  const auto command = symbols.find_label(labels, kCommandLabel);
  const auto process = symbols.find_label(labels, kProcessLabel);
  const auto thread = symbols.find_label(labels, kThreadLabel);
  const std::string_view unnamed = process || thread ? kNoCommand : kNoThread;
  std::string text = replace_each(command ? symbols.strings[command->text] : unnamed, "\t\r\n", ' ');
  if (is_annotation(text)) text.insert(text.begin(), '_');
  const std::int64_t id = std::max<std::int64_t>(thread.value_or(process.value_or(Label{})).number, 0);
  return text + (process ? fmt::format("  {:5}/{:<5}", process->number, id) : fmt::format("  {:5}", id));
}

/// Every frame ends in its object, as other readers need it to. The rest goes into a comment.
std::string frame_text(const Symbols& symbols, const Frame& frame) {
  const std::string_view name = symbols.name(frame.function);
  const std::string_view object = symbols.object(frame.function);
  std::string text = fmt::format("\t{:16x} {} ({})\n", frame.position.address,
                                 replace_each(name.empty() ? kNoSymbol : name, "\r\n", ' '),
                                 object.empty() ? std::string(kNoSymbol) : percent_encoded(object, " ()"));
  const std::string_view own_file = symbols.files[frame.position.file];
  const std::string_view file = own_file.empty() ? symbols.file(frame.function) : own_file;
  if (file.empty() && !frame.inlined) return text;
  text += fmt::format("{} {}:{}", kSourceMark, percent_encoded(file, " "), frame.position.line);
  if (frame.inlined) text += " inlined";
  if (file != symbols.file(frame.function)) text += " of=" + percent_encoded(symbols.file(frame.function), " ");
  return text + '\n';
}

class Writer {
 public:
  Writer(const Profile& profile, Output& out)
      : profile_(profile),
        symbols_(profile.symbols),
        stacks_(*profile.stacks()),
        out_(out),
        frames_(symbols_.frames.size()) {
    std::map<std::string, std::size_t> numbers;
    for (const LabelSetId labels : symbols_.label_sets.ids()) {
      std::string text = thread_text(symbols_, labels);
      threads_.push_back(numbers.try_emplace(text, numbers.size()).first->second);
      if (const auto cpu = symbols_.find_label(labels, kCpuLabel)) text += fmt::format(" [{:03}]", cpu->number);
      identities_.push_back(std::move(text));
    }
  }

  void write_in_time(const std::vector<Event>& events) {
    for (const std::size_t row : rows_by([](const Sample& sample) { return sample.time; })) {
      const std::int64_t time = std::max<std::int64_t>(stacks_.samples[row].time, 0);
      for (const Event& event : events) write(event, row, {time, time});
    }
  }

  /// speedscope weighs the first event by the times and not by the periods, so each row gets a span as long as its
  /// cost.
  void write_without_times(const std::vector<Event>& events) {
    const Event& first = events.front();
    const std::vector<std::size_t> rows = rows_by([&](const Sample& sample) { return threads_[sample.labels]; });
    const double scale = nanoseconds_for_each(first.periods);
    Cost done = 0;
    const auto now = [&] { return static_cast<std::int64_t>(static_cast<double>(done) * scale); };
    for (const std::size_t row : rows) {
      const std::int64_t start = now();
      done += std::max<Cost>(first.periods.of(stacks_.samples.costs(row)), 0);
      write(first, row, {start, now()});
    }
    for (const std::size_t row : rows) {
      for (const Event& event : std::span(events).subspan(1)) write(event, row, {now(), now()});
    }
  }

 private:
  struct Span {
    std::int64_t start, end;
  };

  template <typename Key>
  std::vector<std::size_t> rows_by(Key key) const {
    std::vector<std::size_t> rows;
    rows.reserve(stacks_.samples.size());
    for (const std::size_t row : stacks_.samples.ids()) rows.push_back(row);
    const auto is_before = [&](std::size_t a, std::size_t b) {
      return key(stacks_.samples[a]) < key(stacks_.samples[b]);
    };
    if (!std::is_sorted(rows.begin(), rows.end(), is_before)) std::stable_sort(rows.begin(), rows.end(), is_before);
    return rows;
  }

  double nanoseconds_for_each(const Metric& metric) const {
    constexpr double kMicrosecond = 1000, kLatestTime = 1e18;
    const double wanted = is_time(metric.unit) ? static_cast<double>(find_unit(metric.unit)->size) : kMicrosecond;
    return std::min(wanted, kLatestTime / std::max(static_cast<double>(profile_.total(metric)), 1.0));
  }

  void write(const Event& event, std::size_t row, Span span) {
    const std::span<const Cost> costs = stacks_.samples.costs(row);
    Cost period = std::max<Cost>(event.periods.of(costs), 0);
    // A row that stands for several samples becomes as many records, so that both of its metrics survive.
    // Otherwise a span takes one record for each of its ends.
    const Cost uncounted = std::min<Cost>(period, !event.count_column && span.end > span.start ? 2 : 1);
    const Cost records = std::max(event.counts.of(costs), uncounted);
    if (records == 0) return;
    spell_stack(stacks_.samples[row].stack);
    const bool marks_ends = !event.count_column && records == 2;
    const std::int64_t step = (span.end - span.start) / records;
    for (Cost left = records; left > 0; --left) {
      const std::int64_t at_end = left == records ? span.start : span.end;
      const std::int64_t time = marks_ends ? at_end : span.end - step * left + step / 2;
      write_header(stacks_.samples[row].labels, time, period / left);
      period -= period / left;
      out_ << event.name << ": \n" << stack_text_;
    }
  }

  void write_header(LabelSetId labels, std::int64_t time, Cost period) {
    constexpr std::int64_t kSecond = 1'000'000'000;
    out_ << identities_[row_of(labels)]
         << (time % 1000 == 0 ? fmt::format(" {:5}.{:06}: {:10} ", time / kSecond, time % kSecond / 1000, period)
                              : fmt::format(" {:5}.{:09}: {:10} ", time / kSecond, time % kSecond, period));
  }

  void spell_stack(StackId stack) {
    if (std::exchange(spelled_stack_, stack) == stack) return;
    stack_text_.clear();
    for (; stack != StackId::none; stack = stacks_.table[stack].parent) {
      const FrameId id = stacks_.table[stack].frame;
      std::string& text = frames_[row_of(id)];
      if (text.empty()) text = frame_text(symbols_, symbols_.frames[id]);
      stack_text_ += text;
    }
    stack_text_ += '\n';
  }

  const Profile& profile_;
  const Symbols& symbols_;
  const Stacks& stacks_;
  Output& out_;
  std::vector<std::string> identities_;
  Column<std::size_t, LabelSetId> threads_;
  std::vector<std::string> frames_;
  StackId spelled_stack_{};
  std::string stack_text_;
};

}  // namespace

void write(const Subject& subject, Output& output, const WriteOptions& /*options*/) {
  const Profile& profile = subject.profile;
  require_no_negative_costs(profile);
  const std::vector<Event> events = events_of(profile.metrics);
  const bool has_times = profile.first_time() != Sample::kNoTime;
  if (!any_cost(profile.totals())) output << "# ========\n# perf version : none; no samples\n# ========\n";
  write_legends(profile, events, has_times, output);
  Writer writer(profile, output);
  if (has_times) {
    writer.write_in_time(events);
  } else {
    writer.write_without_times(events);
  }
}

}  // namespace profkit::perf_script
