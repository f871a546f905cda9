#include "formats/views/page.h"

#include <absl/strings/escaping.h>

#include "formats/io/json_writer.h"
#include "libanalysis/names/names.h"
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

/// A profile's stacks by name alone, each name only where it first occurs. That is far smaller.
class NameStacks {
 public:
  explicit NameStacks(const Profile& profile)
      : symbols_(profile.symbols), name_of_(symbols_.functions().size()), stack_of_(profile.stacks()->table.size()) {
    const StackTable& table = profile.stacks()->table;
    const auto enter = [&](StackId stack) {
      const StringId name = name_at(table[stack].frame);
      const StackId parent = stack_of_[table[stack].parent];
      const bool is_repeat = times_on_stack_[name]++ > 0;
      stack_of_[stack] = is_repeat ? parent : builder_.push(parent, static_cast<FrameId>(name));
    };
    walk_stacks(table, enter, [&](StackId stack) { --times_on_stack_[name_at(table[stack].frame)]; });
  }

  const InternTable<std::string_view, StringId>& names() const { return names_; }
  /// Its frames are numbers of names.
  const StackTable& table() const { return builder_.table(); }
  StackId stack_of(const Sample& sample) const { return stack_of_[sample.stack]; }

 private:
  StringId name_at(FrameId frame) {
    const FunctionId function = symbols_.frames[frame].function;
    std::optional<StringId>& name = name_of_[row_of(function)];
    if (!name) {
      name = names_.intern(printable(readable_name(symbols_.view(function))));
      times_on_stack_.resize(names_.size());
    }
    return *name;
  }

  const Symbols& symbols_;
  InternTable<std::string_view, StringId> names_;
  std::vector<std::optional<StringId>> name_of_;
  Column<std::uint32_t, StringId> times_on_stack_;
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
  std::string packed;
  Output out = Output::to_string(packed, ".gz");
  JsonWriter json(out);
  json.begin_object().column("names", stacks.names());
  json.column("name", table, [](const StackRow& row) { return row_of(row.frame); });
  json.column("rowsToParent", table.ids(), [&](StackId id) { return row_of(id) - row_of(table[id].parent); });
  json.field("isEstimated", profile.metadata.provenance.has_estimated_paths).key("costs").begin_object();
  const CostTable<Sample>& samples = profile.stacks()->samples;
  for (const Metric& metric : metrics) {
    Column<Cost, StackId> costs(table.size());
    for (const std::size_t row : samples.ids())
      add_cost(costs[stacks.stack_of(samples[row])], metric.of(samples.costs(row)));
    json.column(printable(metric.name), costs);
  }
  json.end_object().end_object();
  out.commit();
  return absl::Base64Escape(packed);
}

}  // namespace profkit
