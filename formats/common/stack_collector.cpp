#include "formats/common/stack_collector.h"

#include <fmt/format.h>

#include <tuple>

#include "libanalysis/support/text.h"

namespace profkit {

FunctionId ScriptNames::intern(const FrameText& frame) {
  const auto& [name, object, place, kind] = frame.function;
  std::string_view url = place;
  const bool is_local = take_prefix(url, "file://");
  const std::string decoded = is_local ? percent_decoded(url) : "";
  const std::string_view file = is_local ? decoded : place;
  const FunctionDetails details{.first_line = frame.first_line, .kind = kind, .nameless = is_nameless(name)};
  const std::string_view plain = name.empty() ? "(anonymous)" : name;
  if (kind != FunctionKind::interpreted || frame.first_line == 0)
    return symbols_.intern_function(object, file, plain, details);
  const std::size_t known = symbols_.functions().size();
  std::string_view path = file;
  const FunctionId function = symbols_.intern_function(
      object, file,
      fmt::format("{} {}:{}:{}", plain, base_name(take_until(path, '?')), frame.first_line, frame.first_column),
      details);
  if (row_of(function) == known && !name.empty()) plain_names_.emplace_back(symbols_.strings.intern(name), function);
  return function;
}

Column<FunctionId, FunctionId> ScriptNames::shortest_names() {
  Column<FunctionId, FunctionId> result;
  for (const FunctionId id : symbols_.functions().ids()) result.push_back(id);
  const auto key = [&](const std::pair<StringId, FunctionId>& entry) {
    return std::tuple(symbols_.functions()[entry.second].object, symbols_.functions()[entry.second].file, entry.first);
  };
  std::sort(plain_names_.begin(), plain_names_.end(), [&](const auto& a, const auto& b) { return key(a) < key(b); });
  for (std::size_t i = 0; i < plain_names_.size(); ++i) {
    const auto is_same = [&](std::size_t j) {
      return j < plain_names_.size() && key(plain_names_[j]) == key(plain_names_[i]);
    };
    if (is_same(i - 1) || is_same(i + 1)) continue;
    const auto [object, file, name] = key(plain_names_[i]);
    const FunctionId function = plain_names_[i].second;
    result[function] = symbols_.intern_function({object, file, name}, symbols_.details(function));
  }
  return result;
}

void ScriptNames::shorten(StackTable& table) {
  if (plain_names_.empty()) return;
  const Column<FunctionId, FunctionId> shortest = shortest_names();
  Column<FrameId, FrameId> renamed;
  for (const FrameId id : symbols_.frames.ids()) {
    Frame frame = symbols_.frames[id];
    const bool stays = shortest[frame.function] == frame.function;
    frame.function = shortest[frame.function];
    renamed.push_back(stays ? id : symbols_.frames.intern(frame));
  }
  for (StackRow& row : std::span(table.begin() + 1, table.end())) row.frame = renamed[row.frame];
}

std::size_t StackCollector::metric(std::string_view name, std::string_view unit) {
  const std::size_t column = profile.metrics.intern(name, unit);
  samples_.widen(profile.metrics.stored.size());
  return column;
}

FrameId StackCollector::frame(const FrameText& text) {
  Frame frame{.function = names_.intern(text), .mapping = text.mapping, .inlined = text.inlined};
  if (detail_.positions || text.mapping != MappingId::none) {
    frame.position = {text.line > 0 ? profile.symbols.functions()[frame.function].file : FileId::none, text.line,
                      text.address};
  }
  return profile.symbols.frames.intern(frame);
}

LabelSetId intern_thread(Symbols& symbols, const ThreadText& text, Detail detail) {
  std::vector<Label> labels;
  if (!text.name.empty()) labels.push_back(symbols.text_label(kCommandLabel, text.name));
  if (detail.labels && text.process) labels.push_back(symbols.number_label(kProcessLabel, *text.process));
  if (detail.labels && text.id) labels.push_back(symbols.number_label(kThreadLabel, *text.id));
  if (detail.labels && text.cpu) labels.push_back(symbols.number_label(kCpuLabel, *text.cpu));
  return symbols.label_sets.intern(labels);
}

std::span<Cost> StackCollector::costs_of(StackId stack, LabelSetId labels, std::int64_t time) {
  if (stack == StackId::none && no_stack_ == StackId::none)
    no_stack_ = stacks.push(stack, profile.symbols.frames.intern({no_stack_function(profile.symbols)}));
  if (time != Sample::kNoTime) span_.add(time);
  return samples_.queue({stack == StackId::none ? no_stack_ : stack, labels, detail_.times ? time : Sample::kNoTime});
}

Profile StackCollector::finish() && {
  if (profile.metrics.stored.empty()) metric(kSamplesUnit, kSamplesUnit);
  if (profile.metadata.duration == 0) profile.metadata.duration = span_.duration();
  Stacks body{std::move(stacks).finish(), std::move(samples_).finish()};
  names_.shorten(body.table);
  profile.body = std::move(body);
  return std::move(profile);
}

}  // namespace profkit
