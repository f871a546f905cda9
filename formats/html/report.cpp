#include <fmt/core.h>

#include <future>

#include "formats/graphs/function_graph.h"
#include "formats/io/json.h"
#include "libanalysis/engines/expand.h"
#include "libanalysis/passes/names.h"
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
constexpr std::string_view kStyle =
#include "report.css.inc"
    ;
constexpr std::string_view kScript =
#include "report_common.js.inc"
#include "report_flame.js.inc"
#include "report_main.js.inc"
    ;

std::string text(std::string_view bytes) { return json_text_for_page(printable(bytes)); }

class DataWriter {
 public:
  DataWriter(const Profile& profile, const WriteOptions& options, Output& out)
      : profile_(profile),
        options_(options),
        out_(out),
        metrics_(is_diff() ? shown_metrics(profile, options) : profile.metrics.all()) {}

  void write() {
    std::future<std::vector<CallTree>> trees = std::async(std::launch::async, [this] { return make_trees(); });
    const FunctionGraph graph(profile_, metrics_);
    number_.resize(profile_.symbols.functions().size());
    for (std::size_t number = 0; number < graph.present.size(); ++number) number_[graph.present[number]] = number;

    const std::string chosen = profile_.metrics.find(options_.metric).name;
    out_ << R"({"title":)" << text(title_of(profile_, options_)) << R"(,"isDiff":)" << (is_diff() ? "true" : "false")
         << R"(,"inverted":)" << (options_.inverted ? "true" : "false") << R"(,"chosen":)" << text(chosen);
    write_json_array(out_ << R"(,"passes":)", profile_.metadata.passes, text);
    write_functions(graph);
    out_ << R"(,"metrics":[)";
    for (std::size_t metric = 0; metric < metrics_.size(); ++metric) write_metric(graph, metric);
    out_ << R"(],"trees":[)";
    const std::vector<CallTree> all = trees.get();
    for (const CallTree& tree : all) write_tree(tree, &tree == all.data());
    out_ << "]}";
  }

 private:
  bool is_diff() const { return !options_.base_metric.empty(); }

  std::vector<CallTree> make_trees() const {
    constexpr std::size_t kMostNodes = 100'000;  // in all trees together
    const bool expands = options_.with_stacks == nullptr && profile_.graph() != nullptr;
    const std::optional<Profile> own = expands ? std::optional(expanded(profile_, options_.metric)) : std::nullopt;
    const Profile& stacks = own ? *own : (options_.with_stacks != nullptr ? *options_.with_stacks : profile_);
    std::vector<CallTree> trees(is_diff() ? 1 : metrics_.size());
    for_each_index(trees.size(), [&](std::size_t index) {
      trees[index] = call_tree(
          stacks, {.metric = is_diff() ? options_.metric : metrics_[index].name,
                   .base_metric = options_.base_metric,
                   .inverted = options_.inverted,
                   .least_share = 2e-5,
                   .most_nodes = std::max<std::size_t>(kMostNodes / std::max<std::size_t>(trees.size(), 2), 1)});
      if (&stacks != options_.with_stacks) return;
      for (TreeNode& node : trees[index].nodes) node.function = same_function(stacks.symbols.view(node.function));
    });
    return trees;
  }

  FunctionId same_function(const FunctionView& function) const {
    if (!symbols_) symbols_ = profile_.symbols;
    return symbols_->intern_function(function.object, function.file, function.name);
  }

  template <typename Items, typename ValueOf>
  void column(std::string_view name, const Items& items, ValueOf value_of) {
    write_json_array(out_ << ",\"" << name << "\":", items, value_of);
  }

  void write_functions(const FunctionGraph& graph) {
    const Symbols& symbols = profile_.symbols;
    const auto function = [&](Groups::Id id) { return symbols.view(static_cast<FunctionId>(id)); };
    column("objects", symbols.objects, text);
    column("files", symbols.files, text);
    column("name", graph.present, [&](Groups::Id id) { return text(readable_name(function(id))); });
    column("hue", graph.present, [&](Groups::Id id) { return hue_of(function(id)); });
    column("object", graph.present,
           [&](Groups::Id id) { return row_of(symbols.functions()[static_cast<FunctionId>(id)].object); });
    column("file", graph.present,
           [&](Groups::Id id) { return row_of(symbols.functions()[static_cast<FunctionId>(id)].file); });
    column("caller", graph.arcs.front(), [&](const GroupArc& arc) { return number_[arc.caller]; });
    column("callee", graph.arcs.front(), [&](const GroupArc& arc) { return number_[arc.callee]; });
    if (!profile_.has_call_counts()) return;
    column("calls", graph.present, [&](Groups::Id id) { return graph.costs.front()[id].calls; });
    column("arcCalls", graph.arcs.front(), [](const GroupArc& arc) { return arc.calls; });
  }

  void write_metric(const FunctionGraph& graph, std::size_t index) {
    constexpr std::string_view kDimensions[] = {"time", "size", "count"};
    const Metric& metric = metrics_[index];
    const Unit* unit = find_unit(metric.unit);
    const GroupCosts& costs = graph.costs[index];
    out_ << fmt::format(R"({}{{"name":{},"title":{},"dimension":"{}","factor":{},"total":{},"estimated":{})",
                        index == 0 ? "" : ",", text(metric.name), text(metric_title(metric, options_)),
                        kDimensions[row_of(unit != nullptr ? unit->dimension : Dimension::count)],
                        unit != nullptr ? unit->size : 1, profile_.whole(metric),
                        text(describe_estimated_share(profile_, metric)));
    column("self", graph.present, [&](Groups::Id id) { return costs[id].self; });
    column("inclusive", graph.present, [&](Groups::Id id) { return costs[id].inclusive; });
    column("marks", graph.present, [&](Groups::Id id) {
      return (costs[id].is_self_estimated ? 1 : 0) + (costs[id].is_inclusive_estimated ? 2 : 0);
    });
    column("arcCost", graph.arcs[index], [](const GroupArc& arc) { return arc.cost; });
    column("arcMarks", graph.arcs[index], [](const GroupArc& arc) { return arc.is_estimated ? 1 : 0; });
    out_ << '}';
  }

  void write_tree(const CallTree& tree, bool is_first) {
    out_ << fmt::format(R"({}{{"isEstimated":{},"wholeWeight":{:.0f})", is_first ? "" : ",", tree.is_estimated,
                        tree.weight);
    column("function", tree.nodes, [&](const TreeNode& node) {
      return row_of(node.function) < number_.size() ? number_[static_cast<Groups::Id>(node.function)] : 0;
    });
    column("depth", tree.nodes, [](const TreeNode& node) { return node.depth; });
    column("total", tree.nodes, [](const TreeNode& node) { return node.total.now; });
    if (is_diff()) column("base", tree.nodes, [](const TreeNode& node) { return node.total.base; });
    const auto is_plain = [](const TreeNode& node) { return node.weight == static_cast<double>(node.total.now); };
    if (!std::all_of(tree.nodes.begin(), tree.nodes.end(), is_plain))
      column("weight", tree.nodes, [](const TreeNode& node) { return fmt::format("{:.0f}", node.weight); });
    out_ << '}';
  }

  const Profile& profile_;
  const WriteOptions& options_;
  Output& out_;
  std::vector<Metric> metrics_;
  Column<std::size_t, Groups::Id> number_;
  mutable std::optional<Symbols> symbols_;  // a copy in which to look functions up
};

}  // namespace

void write_html(const Profile& profile, Output& output, const WriteOptions& options) {
  output << kPage << "<style>\n" << kStyle << "</style>\n<script id=\"data\" type=\"application/json\">";
  DataWriter(profile, options, output).write();
  output << "</script>\n<script>\n" << kScript << "</script>\n";
}

}  // namespace profkit
