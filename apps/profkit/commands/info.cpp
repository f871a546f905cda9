#include <fmt/core.h>

#include "apps/profkit/pipeline.h"
#include "apps/profkit/print/data.h"
#include "apps/profkit/print/text_table.h"
#include "libanalysis/reports/tables.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

enum class Style { text, json };

void print_as_text(const Profile& profile, const Overview& facts, Output& out) {
  const Metadata& metadata = profile.metadata;
  TextTable summary{{Align::left, Align::left}};
  const auto add = [&](std::string_view key, const std::string& value) {
    if (!value.empty()) summary.add({std::string(key), value});
  };
  add("format", fmt::format("{} ({})", metadata.format, profile.stacks() != nullptr ? "whole stacks" : "call graph"));
  if (metadata.recorded_as != metadata.format) add("recorded as", metadata.recorded_as);
  add("command", metadata.command);
  if (metadata.duration != 0) add("duration", fmt::format("{:.2f} s", static_cast<double>(metadata.duration) / 1e9));
  for (const auto& [what, count] : facts.counts) add(what, with_commas(static_cast<std::int64_t>(count)));
  add("labels", join(facts.label_keys, ", "));
  for (const std::string& comment : metadata.comments) add("comment", comment);
  for (const std::string& pass : metadata.passes) add("pass", pass);
  add("estimated", facts.estimated);
  summary.print(out);

  TextTable metrics{{Align::left, Align::right, Align::left, Align::left}};
  metrics.add({"metric", "total", "unit", ""});
  for (const auto& [metric, total, is_default] : facts.totals) {
    const bool is_marked = is_default && facts.totals.size() > 1;
    metrics.add({metric.name, with_commas(total), metric.unit, (is_marked ? "(default) " : "") + metric.description});
  }
  metrics.print(out << '\n');
}

void print_as_json(const Profile& profile, const Overview& facts, Output& out) {
  print_json(overview_fields(profile, facts), out);
}

int run(const Arguments& arguments) {
  const auto style = arguments.choice<Style>("format", {"text", "json"});
  const Profile profile = load_inputs(arguments, {.positions = false, .times = false});
  Output out = open_output(arguments.value("output").value_or("-"));
  (style == Style::text ? print_as_text : print_as_json)(profile, overview(profile), out);
  out.commit();
  return 0;
}

}  // namespace

Command info_command() {
  return {"info",
          "INPUT...",
          "Show a profile's format, size, metrics and totals",
          "  profkit info heap.pb.gz\n"
          "  profkit info --format json callgrind.out.1234\n",
          {{"format", "STYLE", "text (default) or json"}, kOutputOption},
          run};
}

}  // namespace profkit
