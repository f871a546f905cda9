#include "formats/views/page.h"

#include <absl/strings/escaping.h>

#include "formats/io/json_writer.h"
#include "libanalysis/support/printable.h"

namespace profkit {
namespace {

constexpr std::string_view kPage =
#include "page.html.inc"
    ;
constexpr std::string_view kPageStyle =
#include "page.css.inc"
    ;
constexpr std::pair<std::string_view, std::string_view> kModules[] = {
#include "page_modules.inc"
};

/// A profile's stacks by name alone, each name only where it first occurs. That is far smaller. Walked by frame, it
/// does not depend on the order of the profile's tables.
class NameStacks {
 public:
  explicit NameStacks(const Profile& profile) : stack_of_(profile.stacks()->table.size()) {
    const Column<FrameId, FunctionId> numbers = number_names(profile);
    const StackTable& table = profile.stacks()->table;
    Column<bool, StackId> is_used(table.size());
    for (const Sample& sample : profile.stacks()->samples) is_used[sample.stack] = true;
    for (std::size_t row = table.size(); row-- > 1;)
      is_used[table[static_cast<StackId>(row)].parent] |= is_used[static_cast<StackId>(row)];

    Column<std::uint32_t, FrameId> times_on_stack(names_.size());
    const auto name_at = [&](StackId stack) { return numbers[profile.symbols.frames[table[stack].frame].function]; };
    const auto enter = [&](StackId stack) {
      if (!is_used[stack]) return;
      const StackId parent = stack_of_[table[stack].parent];
      const bool is_repeat = times_on_stack[name_at(stack)]++ > 0;
      stack_of_[stack] = is_repeat ? parent : builder_.push(parent, name_at(stack));
    };
    walk_stacks(table, enter, [&](StackId stack) {
      if (is_used[stack]) --times_on_stack[name_at(stack)];
    });
  }

  const std::vector<std::string_view>& names() const { return names_; }
  /// Its frames are places among those names.
  const StackTable& table() const { return builder_.table(); }
  StackId stack_of(const Sample& sample) const { return stack_of_[sample.stack]; }

 private:
  Column<FrameId, FunctionId> number_names(const Profile& profile) {
    const FunctionSet used = profile.used_functions();
    for (const FunctionId id : used.ids()) {
      if (used[id]) names_.push_back(profile.symbols.name(id));
    }
    sort_unique(names_);
    Column<FrameId, FunctionId> numbers;
    for (const FunctionId id : used.ids())
      numbers.push_back(static_cast<FrameId>(index_in(names_, profile.symbols.name(id))));
    return numbers;
  }

  std::vector<std::string_view> names_;
  StackTableBuilder builder_;
  Column<StackId, StackId> stack_of_;
};

}  // namespace

std::string page_module(std::string_view name) {
  for (const auto& [own_name, script] : kModules) {
    if (own_name == name) return "data:text/javascript;base64," + absl::Base64Escape({script.data(), script.size()});
  }
  throw Error("the page has no script " + std::string(name));
}

std::string page_html() {
  std::string html;
  Output out = Output::to_string(html);
  out << kPage << "<style>\n" << kPageStyle << "</style>\n<script type=\"importmap\">";
  JsonWriter json(out, JsonWriter::Place::page);
  json.begin_object().key("imports").begin_object();
  for (const auto& [name, script] : kModules) json.field(name, page_module(name));
  json.end_object().end_object();
  out << "</script>\n<script type=\"module\">import \"main\";</script>\n";
  out.commit();
  return html;
}

std::string stack_index(const Profile& profile, std::span<const Metric> metrics) {
  const NameStacks stacks(profile);
  const StackTable& table = stacks.table();
  std::vector<StackId> order;
  Column<std::uint32_t, StackId> depths(table.size());
  const auto enter = [&](StackId stack) {
    order.push_back(stack);
    depths[stack] = depths[table[stack].parent] + 1;
  };
  walk_stacks(
      table, enter, [](StackId /*stack*/) {}, SiblingOrder::by_frame);

  std::string packed;
  Output out = Output::to_string(packed, ".gz");
  JsonWriter json(out);
  json.begin_object().column("names", stacks.names(), printable);
  json.column("name", order, [&](StackId stack) { return row_of(table[stack].frame); });
  json.column("depth", order, [&](StackId stack) { return depths[stack]; });
  json.field("isEstimated", profile.metadata.provenance.has_estimated_paths).key("costs").begin_object();
  const CostTable<Sample>& samples = profile.stacks()->samples;
  for (const Metric& metric : metrics) {
    Column<Cost, StackId> costs(table.size());
    for (const std::size_t row : samples.ids())
      add_cost(costs[stacks.stack_of(samples[row])], metric.of(samples.costs(row)));
    json.column(printable(metric.name), order, [&](StackId stack) { return costs[stack]; });
  }
  json.end_object().end_object();
  out.commit();
  return absl::Base64Escape(packed);
}

}  // namespace profkit
