#include <fmt/core.h>

#include "formats/perf_script/perf_script.h"
#include "formats/perf_script/syntax.h"
#include "libanalysis/support/text.h"

namespace profkit::perf_script {
namespace {

struct Event {
  std::string name;
  std::optional<std::size_t> period_column;
  std::optional<std::size_t> count_column;
};

std::vector<Event> events_of(const Profile& profile) {
  const Metrics& metrics = profile.metrics;
  const CostTable<Sample>& samples = profile.stacks()->samples;
  std::vector<Event> events;
  std::vector<bool> is_taken(metrics.stored.size());
  for (std::size_t column = 0; column < metrics.stored.size(); ++column) {
    const Metric& metric = metrics.stored[column];
    Cost highest = 0;
    for (const std::size_t row : samples.ids()) {
      if (samples.costs(row)[column] < 0) {
        throw Error(fmt::format("perf script text cannot hold the negative costs of '{}'", metric.name));
      }
      highest = std::max(highest, samples.costs(row)[column]);
    }
    if (is_taken[column]) continue;
    Event event{replace_each(or_unknown(metric.name), " \t\r\n", '_'), column,
                metrics.column_of(sample_count_name(metric.name))};
    if (event.count_column) is_taken[*event.count_column] = true;
    if (!event.count_column && metric.unit == kSamplesUnit && highest <= 1) {
      std::swap(event.period_column, event.count_column);
    }
    events.push_back(std::move(event));
  }
  return events;
}

// my pool 19498/19498 [000]
std::string identity_text(const Symbols& symbols, LabelSetId labels) {
  const auto command = symbols.find_label(labels, kCommandLabel);
  const auto process = symbols.find_label(labels, kProcessLabel);
  const auto thread = symbols.find_label(labels, kThreadLabel);
  std::string text = replace_each(command ? symbols.strings[command->text] : kNoCommand, "\t\r\n", ' ');
  if (is_annotation(text)) text.insert(text.begin(), '_');
  const std::int64_t thread_id = thread ? thread->number : -1;
  text += process ? fmt::format(" {:5}/{:<5}", process->number, thread_id) : fmt::format(" {:5}", thread_id);
  if (const auto cpu = symbols.find_label(labels, kCpuLabel)) text += fmt::format(" [{:03}]", cpu->number);
  return text;
}

/// An inlined frame names its object only if the reader could not tell it from the frame around it.
std::string frame_text(const Symbols& symbols, const Frame& frame, bool is_object_implied) {
  const std::string_view name = symbols.name(frame.function);
  const std::string_view object = symbols.object(frame.function);
  std::string text = fmt::format("{:16x} {}", frame.position.address, name.empty() ? kUnknown : name);
  if (!is_object_implied) text += fmt::format(" ({})", object.empty() ? kUnknown : object);
  text = '\t' + replace_each(text, "\r\n", ' ');
  const std::string_view own_file = symbols.files[frame.position.file];
  if (const std::string_view file = own_file.empty() ? symbols.file(frame.function) : own_file; !file.empty()) {
    text += fmt::format("\n  {}:{}", replace_each(trim(file), "\r\n", ' '), frame.position.line);
  }
  return text + (frame.inlined ? " (inlined)\n" : "\n");
}

class Writer {
 public:
  Writer(const Profile& profile, Output& out)
      : symbols_(profile.symbols), stacks_(*profile.stacks()), out_(out), frames_(2 * symbols_.frames.size()) {
    for (const LabelSetId labels : symbols_.label_sets.ids()) identities_.push_back(identity_text(symbols_, labels));
  }

  void write(const Event& event, std::size_t row) {
    const std::span<const Cost> costs = stacks_.samples.costs(row);
    Cost period = event.period_column ? costs[*event.period_column] : 0;
    // A row that stands for several samples becomes as many records, so that both of its metrics survive.
    const Cost records = std::max<Cost>(event.count_column ? costs[*event.count_column] : 0, period > 0 ? 1 : 0);
    for (Cost left = records; left > 0; --left) {
      write_header(stacks_.samples[row]);
      if (event.period_column) out_ << fmt::format("{:10} ", period / left);
      period -= period / left;
      out_ << event.name << ": \n";
      write_stack(stacks_.samples[row].stack);
    }
  }

 private:
  void write_header(const Sample& sample) {
    constexpr std::int64_t kSecond = 1'000'000'000;
    const std::int64_t time = std::max<std::int64_t>(sample.time, 0);
    out_ << identities_[row_of(sample.labels)]
         << (time % 1000 == 0 ? fmt::format(" {:5}.{:06}: ", time / kSecond, time % kSecond / 1000)
                              : fmt::format(" {:5}.{:09}: ", time / kSecond, time % kSecond));
  }

  void write_stack(StackId stack) {
    for (; stack != StackId::none; stack = stacks_.table[stack].parent) {
      const auto [parent, id] = stacks_.table[stack];
      const bool is_object_implied =
          parent != StackId::none && symbols_.is_inlined_into(id, stacks_.table[parent].frame);
      std::string& text = frames_[2 * row_of(id) + (is_object_implied ? 1 : 0)];
      if (text.empty()) text = frame_text(symbols_, symbols_.frames[id], is_object_implied);
      out_ << text;
    }
    out_ << '\n';
  }

  const Symbols& symbols_;
  const Stacks& stacks_;
  Output& out_;
  std::vector<std::string> identities_;
  std::vector<std::string> frames_;
};

}  // namespace

void write(const Profile& profile, Output& output, const WriteOptions& /*options*/) {
  const std::vector<Event> events = events_of(profile);
  if (profile.stacks()->samples.empty()) output << "# ========\n# perf version : none; no samples\n# ========\n";
  for (const std::string_view mark : {kEstimatedPathsComment, kEstimatedSelfComment}) {
    if (profile.metadata.has_comment(mark)) output << "# " << mark << '\n';
  }
  Writer writer(profile, output);
  for (const std::size_t row : profile.stacks()->samples.ids()) {
    for (const Event& event : events) writer.write(event, row);
  }
}

}  // namespace profkit::perf_script
