#include <cmath>

#include "formats/io/json_writer.h"
#include "formats/views/function_graph.h"
#include "libanalysis/attribution/expand.h"
#include "libanalysis/names/names.h"
#include "libanalysis/reports/call_tree.h"
#include "libanalysis/support/printable.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

// The page is fixed text. All that comes from the profile is in one block of JSON, which its script draws.
namespace profkit {
namespace {

constexpr std::string_view kPage =
#include "report.html.inc"
    ;
constexpr std::string_view kPageStyle =
#include "report.css.inc"
    ;
constexpr std::string_view kPageScript =
#include "libanalysis/names/short_names.h"
#include "report_common.js.inc"
#include "report_flame.js.inc"
#include "report_main.js.inc"
    ;

class DataWriter {
 public:
  DataWriter(const Subject& subject, const WriteOptions& options, Output& out)
      : subject_(subject),
        profile_(subject.profile),
        options_(options),
        json_(out, JsonWriter::Place::page),
        metrics_(is_diff() ? subject.metrics : profile_.metrics.all()) {}

  void write() {
    std::future<std::vector<CallTree>> trees = start_aside([this] { return make_trees(); });
    const FunctionGraph graph(profile_, metrics_);
    number_.resize(profile_.symbols.functions().size());
    for (std::size_t number = 0; number < graph.present.size(); ++number) number_[graph.present[number]] = number;

    json_.begin_object().field("title", printable(title_of(profile_, options_))).field("isDiff", is_diff());
    json_.field("inverted", options_.inverted).field("chosen", printable(subject_.metric().name));
    json_.column("passes", profile_.metadata.passes, printable);
    json_.column("caveats", list_caveats(profile_.metadata.provenance, &Caveat::key));
    write_functions(graph);
    json_.key("metrics").begin_array();
    for (std::size_t metric = 0; metric < metrics_.size(); ++metric) write_metric(graph, metric);
    json_.end_array().key("trees").begin_array();
    for (const CallTree& tree : trees.get()) write_tree(tree);
    json_.end_array().end_object();
  }

 private:
  bool is_diff() const { return subject_.is_diff(); }

  std::vector<CallTree> make_trees() const {
    constexpr std::size_t kMostTreeNodes = 100'000;  // in all trees together
    const bool expands = subject_.with_stacks == nullptr && profile_.graph() != nullptr;
    const std::optional<Profile> own =
        expands ? std::optional(expanded(profile_, subject_.metric().name)) : std::nullopt;
    const Profile& stacks = own ? *own : (subject_.with_stacks != nullptr ? *subject_.with_stacks : profile_);
    std::vector<CallTree> trees(is_diff() ? 1 : metrics_.size());
    for_each_index(trees.size(), [&](std::size_t index) {
      trees[index] = call_tree(
          stacks, {.metric = is_diff() ? subject_.metric().name : metrics_[index].name,
                   .base_metric = is_diff() ? metrics_.front().name : "",
                   .inverted = options_.inverted,
                   .least_share = 2e-5,
                   .most_nodes = std::max<std::size_t>(kMostTreeNodes / std::max<std::size_t>(trees.size(), 2), 1)});
      if (&stacks != subject_.with_stacks) return;
      for (TreeNode& node : trees[index].nodes) node.function = same_function(stacks.symbols.view(node.function));
    });
    return trees;
  }

  FunctionId same_function(const FunctionView& function) const {
    if (!symbols_) symbols_ = profile_.symbols;
    return symbols_->intern_function(function.object, function.file, function.name);
  }

  void write_functions(const FunctionGraph& graph) {
    const Symbols& symbols = profile_.symbols;
    const auto function = [&](Groups::Id id) { return symbols.view(static_cast<FunctionId>(id)); };
    json_.column("objects", symbols.objects, printable);
    json_.column("files", symbols.files, printable);
    json_.column("name", graph.present, [&](Groups::Id id) { return printable(readable_name(function(id))); });
    write_short_names(graph);
    json_.column("hue", graph.present, [&](Groups::Id id) { return hue_of(function(id)); });
    json_.column("object", graph.present,
                 [&](Groups::Id id) { return row_of(symbols.functions()[static_cast<FunctionId>(id)].object); });
    json_.column("file", graph.present,
                 [&](Groups::Id id) { return row_of(symbols.functions()[static_cast<FunctionId>(id)].file); });
    json_.column("caller", graph.arcs.front(), [&](const GroupArc& arc) { return number_[arc.caller]; });
    json_.column("callee", graph.arcs.front(), [&](const GroupArc& arc) { return number_[arc.callee]; });
    if (!profile_.has_call_counts()) return;
    json_.column("calls", graph.present, [&](Groups::Id id) { return graph.costs.front()[id].calls; });
    json_.column("arcCalls", graph.arcs.front(), [](const GroupArc& arc) { return arc.calls; });
  }

  void write_short_names(const FunctionGraph& graph) {
    json_.key("shortNames").begin_array();
    for (const Groups::Id id : graph.present) {
      const std::string name = readable_name(profile_.symbols.view(static_cast<FunctionId>(id)));
      json_.begin_array();
      for (const std::string& shorter : short_names(name)) {
        if (shorter != name) json_.value(shorter);
      }
      json_.end_array();
    }
    json_.end_array();
  }

  void write_metric(const FunctionGraph& graph, std::size_t index) {
    constexpr std::string_view kDimensions[] = {"time", "size", "count"};
    const Metric& metric = metrics_[index];
    const Unit* unit = find_unit(metric.unit);
    const GroupCosts& costs = graph.costs[index];
    json_.begin_object().field("name", printable(metric.name));
    json_.field("title", printable(is_diff() ? subject_.metric_name : metric.name));
    json_.field("dimension", kDimensions[row_of(unit != nullptr ? unit->dimension : Dimension::count)]);
    json_.field("factor", unit != nullptr ? unit->size : 1).field("total", profile_.whole(metric));
    json_.field("estimated", printable(describe_estimated_share(profile_, metric)));
    json_.column("self", graph.present, [&](Groups::Id id) { return costs[id].self; });
    json_.column("inclusive", graph.present, [&](Groups::Id id) { return costs[id].inclusive; });
    json_.column("marks", graph.present, [&](Groups::Id id) {
      return (costs[id].is_self_estimated ? 1 : 0) + (costs[id].is_inclusive_estimated ? 2 : 0);
    });
    json_.column("arcCost", graph.arcs[index], [](const GroupArc& arc) { return arc.inclusive; });
    json_.column("arcMarks", graph.arcs[index], [](const GroupArc& arc) { return arc.is_inclusive_estimated ? 1 : 0; });
    json_.end_object();
  }

  void write_tree(const CallTree& tree) {
    json_.begin_object().field("isEstimated", tree.is_estimated).field("wholeWeight", std::round(tree.weight));
    json_.column("function", tree.nodes, [&](const TreeNode& node) {
      return row_of(node.function) < number_.size() ? number_[static_cast<Groups::Id>(node.function)] : 0;
    });
    json_.column("depth", tree.nodes, [](const TreeNode& node) { return node.depth; });
    json_.column("total", tree.nodes, [](const TreeNode& node) { return node.total.now; });
    if (is_diff()) json_.column("base", tree.nodes, [](const TreeNode& node) { return node.total.base; });
    const auto is_plain = [](const TreeNode& node) { return node.weight == static_cast<double>(node.total.now); };
    if (!std::all_of(tree.nodes.begin(), tree.nodes.end(), is_plain))
      json_.column("weight", tree.nodes, [](const TreeNode& node) { return std::round(node.weight); });
    json_.end_object();
  }

  const Subject& subject_;
  const Profile& profile_;
  const WriteOptions& options_;
  JsonWriter json_;
  std::vector<Metric> metrics_;
  Column<std::size_t, Groups::Id> number_;
  mutable std::optional<Symbols> symbols_;  // a copy in which to look functions up
};

}  // namespace

void write_html(const Subject& subject, Output& output, const WriteOptions& options) {
  output << kPage << "<style>\n" << kPageStyle << "</style>\n<script id=\"data\" type=\"application/json\">";
  DataWriter(subject, options, output).write();
  output << "</script>\n<script>\n" << kPageScript << "</script>\n";
}

}  // namespace profkit
