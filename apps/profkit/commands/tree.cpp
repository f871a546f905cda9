#include "apps/profkit/pipeline.h"
#include "apps/profkit/print/data.h"
#include "apps/profkit/print/figures.h"
#include "apps/profkit/print/text_table.h"
#include "apps/profkit/screen.h"
#include "libanalysis/passes/names.h"
#include "libanalysis/reports/tables.h"
#include "libanalysis/support/amount.h"

namespace profkit {
namespace {

/// The lines in front of each name. An only child stands right below its parent, so that long chains take no room.
std::vector<std::string> branch_lines(const CallTree& tree) {
  const std::size_t count = tree.nodes.size();
  std::vector<bool> has_later_sibling(count);
  std::vector<bool> is_seen;  // by depth, going backwards
  for (std::size_t index = count; index-- > 0;) {
    is_seen.resize(tree.nodes[index].depth + 1);
    has_later_sibling[index] = is_seen.back();
    is_seen.back() = true;
  }
  std::vector<std::string> lines;
  std::vector<std::string> indents{""};  // for the children, by depth
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint32_t depth = tree.nodes[index].depth;
    const bool is_only_child = depth > 0 && tree.nodes[index - 1].depth < depth && !has_later_sibling[index];
    indents.resize(depth + 1);
    const std::string indent = indents.back();
    lines.push_back(indent + (depth == 0 ? "" : (is_only_child ? "↓ " : (has_later_sibling[index] ? "├ " : "└ "))));
    indents.push_back(indent + (depth == 0 || is_only_child ? "" : (has_later_sibling[index] ? "│ " : "  ")));
  }
  return lines;
}

void print_tree(const Profile& profile, const CallTree& tree, const TreeOptions& options, Screen& screen) {
  constexpr std::size_t kFigureColumns = 34;
  constexpr std::size_t kLeastRoom = 24;
  constexpr double kHot = 0.05;
  const Metric& metric = profile.metrics.find(options.metric);
  const Figures figures{metric, profile.whole(metric)};
  screen.out << printable(figures.headline()) << "\n\n";
  TextTable table({Align::right, Align::right, Align::right, Align::left});
  table.add({options.inverted ? "cost" : "inclusive", "%", options.inverted ? "" : "self",
             options.inverted ? "function, then its callers" : "function"});
  const std::vector<std::string> lines = branch_lines(tree);
  for (std::size_t index = 0; index < tree.nodes.size(); ++index) {
    const TreeNode& node = tree.nodes[index];
    const std::size_t used = kFigureColumns + display_width(lines[index]);
    const std::string name = readable_name(profile.symbols.view(node.function));
    const bool is_hot = static_cast<double>(options.inverted ? (node.depth == 0 ? node.total.now : 0)
                                                             : node.self.now) >= kHot * tree.weight;
    table.add({figures.amount(node.total.now, tree.is_estimated && (node.depth > 0 || !options.inverted)),
               figures.share(node.total.now),
               options.inverted || node.self.now == 0 ? "" : figures.amount(node.self.now, tree.is_estimated),
               lines[index] +
                   (screen.width == 0 ? name : fitted_name(name, std::max(screen.width, used + kLeastRoom) - used))},
              is_hot && screen.has_colours ? Colour::bold : Colour::none);
  }
  table.print(screen.out, screen.width);
  if (tree.is_estimated) screen.out << '\n' << kEstimateLegend << '\n';
}

int run(const Arguments& arguments) {
  const Style style = style_of(arguments);
  const Amount least = Amount::parse(arguments.value("min").value_or("1%"));
  const Profile profile = load_inputs(arguments, kFunctionsOnly);
  const double total =
      std::max(std::abs(static_cast<double>(profile.whole(profile.metrics.find(arguments.metric())))), 1.0);
  const TreeOptions options{
      .metric = arguments.metric(),
      .inverted = arguments.has("bottom-up"),
      .least_share = least.of(total) / total,
      .most_depth = static_cast<std::uint32_t>(std::min<std::size_t>(arguments.number("depth", 0), UINT32_MAX))};
  const CallTree tree = call_tree(profile, options);
  Screen screen(arguments);
  if (style == Style::text) print_tree(profile, tree, options, screen);
  if (style == Style::json) print_json_array(tree_table(profile, tree), screen.out);
  if (style == Style::csv) print_csv(tree_table(profile, tree), screen.out);
  return screen.finish();
}

}  // namespace

Command tree_command() {
  return {"tree",
          "INPUT...",
          "Show the call tree, from the roots or from the leaves",
          "  profkit tree --preset system --min 5% run.perf\n"
          "  profkit tree --bottom-up --depth 4 callgrind.out.1234\n",
          {{"bottom-up", "", "start from the functions that spend the cost, and show their callers"},
           {"min", "AMOUNT", "leave out what costs less (default: 1%)"},
           {"depth", "N", "show only so many levels"},
           kStyleOption,
           kOutputOption},
          run};
}

}  // namespace profkit
