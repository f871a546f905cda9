#include <fmt/format.h>

#include <array>
#include <cmath>

#include "formats/io/xml.h"
#include "formats/views/function_list.h"
#include "formats/views/page.h"
#include "formats/views/views.h"
#include "libanalysis/names/names.h"
#include "libanalysis/names/short_names.h"
#include "libanalysis/reports/call_tree.h"
#include "libanalysis/support/parallel.h"
#include "libanalysis/support/printable.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

constexpr const char* kScript =
#include "flame_graph.js.inc"
    ;
constexpr const char* kStyle =
#include "flame_graph.css.inc"
    ;

constexpr int kRowHeight = 17;
constexpr int kHeaderHeight = 64;
constexpr int kFooterHeight = 28;

std::string rgb(double hue, double strength, double light) {
  const auto channel = [&](double offset) {
    const double k = std::fmod(offset + hue / 30, 12);
    return std::lround(255 *
                       (light - strength * std::min(light, 1 - light) * std::clamp(std::min(k - 3, 9 - k), -1.0, 1.0)));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(8), channel(4));
}

class FlameGraph {
 public:
  FlameGraph(const Subject& subject, const WriteOptions& options)
      : subject_(subject),
        profile_(subject.profile),
        options_(options),
        metric_(subject.metric()),
        whole_(profile_.whole(metric_)),
        tree_(call_tree(profile_, {.metric = metric_.name,
                                   .base_metric = subject.is_diff() ? subject.metrics.front().name : "",
                                   .inverted = options.inverted,
                                   .least_share = kLeastSavedShare,
                                   .most_nodes = 12'000,
                                   .sorts_by_name = true})) {
    for (const TreeNode& node : tree_.nodes) rows_ = std::max(rows_, static_cast<int>(node.depth) + 2);
  }

  void write(Output& output) {
    std::future<std::string> index = start_aside([this] { return stack_index(profile_, subject_.metrics); });
    const std::string height = std::to_string(kHeaderHeight + rows_ * kRowHeight + kFooterHeight);
    pugi::xml_document document;
    const pugi::xml_node svg =
        add_element(document, "svg", {{"xmlns", "http://www.w3.org/2000/svg"}, {"width", "100%"}, {"height", height}});
    add_element(svg, "title").text() = title_of(profile_, options_).c_str();
    add_element(svg, "style").text() = kStyle;
    add_element(svg, "rect", {{"id", "paper"}, {"width", "100%"}, {"height", "100%"}});
    add_element(svg, "text", {{"id", "heading"}, {"x", "8"}, {"y", "20"}}).text() =
        title_of(profile_, options_).c_str();
    add_element(svg, "text", {{"x", "8"}, {"y", "38"}}).text() = printable(caption()).c_str();
    add_element(svg, "text", {{"id", "status"}, {"x", "8"}, {"y", "56"}}).text() =
        "Click a frame to zoom, and press Escape to go back.";
    add_controls(svg);

    const pugi::xml_node frames = add_element(svg, "g", {{"id", "frames"}});
    add_frame(frames, {.total = tree_.total, .weight = tree_.weight}, nullptr, 0);
    std::vector<double> next_x{0};
    for (const TreeNode& node : tree_.nodes) {
      next_x.resize(node.depth + 1);
      const double x = std::exchange(next_x.back(), next_x.back() + node.weight);
      next_x.push_back(x);
      const FunctionView function = profile_.symbols.view(node.function);
      add_frame(frames, node, &function, x);
    }
    add_data(svg, index.get());
    add_element(svg, "script").text() = kScript;
    write_xml(document, output << "<?xml version=\"1.0\"?>\n");
  }

 private:
  bool is_diff() const { return subject_.is_diff(); }
  std::string amount(Cost cost) const { return in_human_units(static_cast<double>(cost), metric_.unit); }

  static void add_controls(pugi::xml_node svg) {
    const pugi::xml_node box =
        add_element(svg, "foreignObject", {{"x", "65%"}, {"y", "4"}, {"width", "34%"}, {"height", "28"}});
    const pugi::xml_node form = add_element(box, "div", {{"xmlns", "http://www.w3.org/1999/xhtml"}});
    add_element(form, "button", {{"id", "reset"}, {"type", "button"}, {"disabled", ""}}).text() = "Zoom out";
    add_element(form, "input",
                {{"id", "search"}, {"type", "search"}, {"placeholder", "Search (/)"}, {"aria-label", "Search"}});
  }

  /// What the script needs to refit labels and to search.
  void add_data(pugi::xml_node svg, const std::string& index) const {
    std::string data;
    Output out = Output::to_string(data);
    JsonWriter json(out, JsonWriter::Place::page);
    json.begin_object()
        .column("modules", std::array{"functions", "stack_index"}, page_module)
        .field("stackIndex", index);
    json.field("metric", printable(metric_.name)).field("whole", whole_).key("functions");
    functions_.write(0, json);
    json.end_object();
    out.commit();
    add_element(svg, "script", {{"id", "data"}, {"type", "application/json"}}).text() = data.c_str();
  }

  std::string caption() const {
    std::vector<std::string> parts{fmt::format("{}: {}{}", subject_.metric_name,
                                               profile_.metadata.provenance.has_estimated_total ? "~" : "",
                                               figures(tree_.total))};
    if (is_diff()) parts.emplace_back("red grew and blue shrank; widths are of both sides");
    if (options_.inverted) parts.emplace_back("from the leaves to their callers");
    if (tree_.is_estimated) parts.emplace_back("call paths are estimated");
    parts.insert(parts.end(), profile_.metadata.passes.begin(), profile_.metadata.passes.end());
    return join(parts, "  ·  ");
  }

  std::string figures(CostPair cost) const {
    if (!is_diff()) return fmt::format("{}, {}", amount(cost.now), percent(cost.now, whole_));
    if (cost.base == 0 || cost.now == 0)
      return fmt::format("{} → {}, {}", amount(cost.base), amount(cost.now), cost.base == 0 ? "new" : "vanished");
    return fmt::format("{} → {}, {}{}", amount(cost.base), amount(cost.now), cost.now > cost.base ? "+" : "",
                       percent(cost.now - cost.base, cost.base));
  }

  std::string colour(const TreeNode& node, const FunctionView* function) const {
    if (!is_diff())
      return function == nullptr
                 ? "#dddddd"
                 : rgb(hue_of(*function), 0.62, 0.72 + 0.02 * static_cast<double>(function->name.size() % 5));
    const double change = node.weight == 0 ? 0 : static_cast<double>(node.total.now - node.total.base) / node.weight;
    const double strength = std::sqrt(std::abs(change));
    return rgb(change > 0 ? 4 : 215, std::min(1.0, 3 * strength) * 0.85, 0.9 - 0.27 * strength);
  }

  /// Each frame is a viewport of its own, which clips its label at any width. The base is at the top, or a few deep
  /// stacks would push it out of sight.
  void add_frame(pugi::xml_node frames, const TreeNode& node, const FunctionView* function, double x) {
    constexpr double kLabelledWidth = 0.8;
    constexpr std::size_t kLongestName = 300, kLeastLabel = 12;
    constexpr double kLettersPerPercent = 1.6;  // in a window of the usual width
    const int row = function == nullptr ? 0 : static_cast<int>(node.depth) + 1;
    const double width = tree_.weight == 0 ? 100 : 100 * node.weight / tree_.weight;
    pugi::xml_node frame = add_element(frames, "svg",
                                       {{"x", fmt::format("{:.5f}%", tree_.weight == 0 ? 0 : 100 * x / tree_.weight)},
                                        {"y", std::to_string(kHeaderHeight + row * kRowHeight)},
                                        {"width", fmt::format("{:.5f}%", width)},
                                        {"height", std::to_string(kRowHeight - 1)}});
    const std::string whole_name = function == nullptr ? "all" : readable_name(*function);
    const std::string name = fitted_name(whole_name, kLongestName);
    const std::string object =
        function == nullptr || function->object.empty() ? "" : '\n' + printable(base_name(function->object));
    const bool is_self_cost = options_.inverted && row == 1;
    const bool is_frame_estimated = is_self_cost ? tree_.is_self_estimated : tree_.is_estimated;
    const bool is_estimated = row == 0 ? profile_.metadata.provenance.has_estimated_total : is_frame_estimated;
    add_element(frame, "title").text() =
        fmt::format("{}\n{}{}{}", name, is_estimated ? "~" : "", figures(node.total), object).c_str();
    add_element(frame, "rect", {{"width", "100%"}, {"height", "100%"}, {"fill", colour(node, function)}});
    if (function != nullptr) frame.append_attribute("data-function") = number_of_(node.function);
    // The script fits the labels to the window. These are for where it does not run.
    if (width < kLabelledWidth) return;
    const std::string label =
        fitted_name(whole_name, kLeastLabel + static_cast<std::size_t>(kLettersPerPercent * width));
    add_element(frame, "text", {{"x", "3"}, {"y", "12"}}).text() = label.c_str();
  }

  const Subject& subject_;
  const Profile& profile_;
  const WriteOptions& options_;
  const Metric& metric_;
  Cost whole_;
  CallTree tree_;
  int rows_ = 1;
  FunctionList functions_;
  FunctionNumbers number_of_{functions_, profile_.symbols};
};

}  // namespace

void write_flame_graph(const Subject& subject, Output& output, const WriteOptions& options) {
  FlameGraph(subject, options).write(output);
}

}  // namespace profkit
