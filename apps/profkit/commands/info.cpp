#include <fmt/format.h>

#include "apps/profkit/print/figures.h"
#include "apps/profkit/print/text_table.h"
#include "apps/profkit/screen.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

void print_threads(const Profile& profile, const Overview& facts, Output& out) {
  constexpr std::size_t kMostShown = 10;
  if (facts.threads.empty()) return;
  const Metric& metric = profile.metrics.find("");
  const Cost whole = profile.whole(metric);
  const auto id = [](std::optional<std::int64_t> number) { return number ? std::to_string(*number) : ""; };
  const auto title = [&](const char* text, auto field) {
    const auto has_it = [&](const Overview::Thread& thread) { return (thread.group.*field).has_value(); };
    return std::any_of(facts.threads.begin(), facts.threads.end(), has_it) ? text : "";
  };
  using enum Align;
  TextTable table{{right, right, right, right, left}};
  table.add({metric.name, "%", title("process", &LabelGroups::Group::process), title("id", &LabelGroups::Group::id),
             "thread"});
  for (const auto& [thread, cost] : std::span(facts.threads).first(std::min(facts.threads.size(), kMostShown))) {
    table.add({marked(readable_amount(cost, metric.unit), profile.metadata.provenance.has_estimated_total),
               percent(cost, whole), id(thread.process), id(thread.id), thread.name});
  }
  table.print(out << '\n');
  if (facts.threads.size() > kMostShown)
    out << "and " << facts.threads.size() - kMostShown << " more; see top --by thread\n";
}

void print_as_text(const Profile& profile, const Overview& facts, Output& out) {
  const Metadata& metadata = profile.metadata;
  TextTable summary{{Align::left, Align::left}};
  const auto add = [&](std::string_view key, const std::string& value) {
    if (!value.empty()) summary.add({std::string(key), value});
  };
  add("format", fmt::format("{} ({})", metadata.format, profile.stacks() != nullptr ? "whole stacks" : "call graph"));
  if (metadata.recorded_as != metadata.format) add("recorded as", metadata.recorded_as);
  add("command", metadata.command);
  if (metadata.duration != 0) add("duration", readable_amount(metadata.duration, "nanoseconds"));
  for (const auto& [what, count] : facts.counts) add(what, with_commas(static_cast<std::int64_t>(count)));
  add("labels", join(facts.label_keys, ", "));
  for (const std::string& comment : metadata.comments) add("comment", comment);
  for (const std::string& pass : metadata.passes) add("pass", pass);
  add("estimated", facts.estimated);
  for (const std::string& pass : metadata.provenance.estimated_by) add("estimated by", pass);
  for (const std::string& caveat : list_caveats(metadata.provenance, &Caveat::sentence)) add("caveat", caveat);
  summary.print(out);

  TextTable metrics{{Align::left, Align::right, Align::left, Align::right, Align::left}};
  metrics.add({"metric", "total", "unit", "", ""});
  const bool is_estimated = metadata.provenance.has_estimated_total;
  for (const auto& [metric, total, is_default, samples] : facts.totals) {
    const bool is_marked = is_default && facts.totals.size() > 1;
    metrics.add({metric.name, marked(with_commas(total), is_estimated), metric.unit,
                 is_time_or_size(metric.unit) ? marked(readable_amount(total, metric.unit), is_estimated) : "",
                 (is_marked ? "(default) " : "") + metric.description});
  }
  metrics.print(out << '\n');
  print_threads(profile, facts, out);
}

int run_info(const Arguments& arguments) {
  const Result result = ask(arguments, arguments.inputs, view::Info{});
  const auto& facts = std::get<Overview>(result.report);
  return print_result(result, arguments, [&](Screen& screen) { print_as_text(*result.profile, facts, screen.out); });
}

}  // namespace

Command info_command() {
  return {"info",
          "INPUT...",
          "Show a profile's format, size, metrics and threads",
          "  profkit info heap.pb.gz\n"
          "  profkit info --format json callgrind.out.1234\n",
          {style_option(Style::json), output_option()},
          run_info};
}

}  // namespace profkit
