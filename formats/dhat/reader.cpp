#include <fmt/format.h>

#include "formats/common/valgrind_frame.h"
#include "formats/dhat/dhat.h"
#include "formats/io/json_document.h"
#include "libanalysis/support/text.h"

namespace profkit::dhat {
namespace {

/// A key of each program point, and what it measures.
using Field = std::pair<std::string_view, MemoryMetric>;

std::vector<Field> fields_of(Json root) {
  const std::string_view mode = root["mode"].text();
  if (mode == "copy") return {{"tb", {"copied_space", "bytes"}}, {"tbk", {"copies", "count"}}};
  if (!root["bklt"].is_true()) return {{"tb", {"units", "count"}}, {"tbk", {"events", "count"}}};
  std::vector<Field> fields{
      {"tb", kAllocSpace}, {"tbk", kAllocObjects}, {"gb", kPeakSpace}, {"eb", kInuseSpace}, {"ebk", kInuseObjects}};
  if (root["bkacc"].is_true())
    fields.insert(fields.end(), {{"rb", {"read_space", "bytes"}}, {"wb", {"written_space", "bytes"}}});
  return fields;
}

}  // namespace

bool sniff(std::string_view head) { return is_json_with(head, {"dhatFileVersion"}); }

Profile read(Input& input, const ReadOptions& options) {
  constexpr std::int64_t kVersion = 2;
  const JsonDocument document(input, {"acc"});
  const Json root = document.root();
  if (const std::int64_t version = root["dhatFileVersion"].integer_or(0); version != kVersion)
    throw Error(fmt::format("it has DHAT's format {}, and profkit reads {}, from valgrind 3.17 on", version, kVersion));
  const Json points = root["pps"];
  if (!points.is_array()) throw Error("it has no program points");

  StackCollector collector(options.detail);
  collector.profile.metadata.command = root["cmd"].text();
  const std::vector<Field> fields = fields_of(root);
  for (const auto& [key, metric] : fields) collector.metric(metric);
  ValgrindStacks stacks(collector, options.inlines);
  const Json texts = root["ftbl"];
  std::vector<std::uint32_t> numbers, path;
  for (const std::size_t row : texts.rows()) numbers.push_back(stacks.add_frame(texts[row].text()));
  for (const std::size_t row : points.rows()) {
    const Json point = points[row];
    const Json frames = point["fs"];
    path.clear();
    for (const std::size_t level : frames.rows()) {
      if (const std::optional<std::size_t> frame = frames[level].row_in(numbers.size(), "frame"))
        path.push_back(numbers[*frame]);
    }
    const std::span<Cost> costs = collector.costs_of(stacks.stack_of(path));
    for (std::size_t column = 0; column < fields.size(); ++column)
      costs[column] = point[fields[column].first].integer_or(0);
  }
  return std::move(collector).finish();
}

}  // namespace profkit::dhat
