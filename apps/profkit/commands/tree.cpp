#include "apps/profkit/print/figures.h"
#include "apps/profkit/print/text_table.h"
#include "apps/profkit/screen.h"
#include "libanalysis/names/names.h"
#include "libanalysis/names/short_names.h"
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

void print_tree(const Result& result, const view::Tree& options, Screen& screen) {
  constexpr std::size_t kFigureColumns = 34;
  constexpr std::size_t kLeastRoom = 24;
  constexpr double kHot = 0.05;
  const Profile& profile = *result.profile;
  const auto& tree = std::get<CallTree>(result.report);
  const Figures figures(result);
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
    table.add({figures.amount(node.total.now,
                              options.inverted && node.depth == 0 ? tree.is_self_estimated : tree.is_estimated),
               figures.share(node.total.now),
               options.inverted || node.self.now == 0 ? "" : figures.amount(node.self.now, tree.is_estimated),
               lines[index] +
                   (screen.width == 0 ? name : fitted_name(name, std::max(screen.width, used + kLeastRoom) - used))},
              is_hot && screen.has_colours ? Colour::bold : Colour::none);
  }
  table.print(screen.out, screen.width);
  if (tree.is_estimated) screen.out << '\n' << kEstimateLegend << '\n';
}

int run_tree(const Arguments& arguments) {
  view::Tree view{.inverted = arguments.has("bottom-up"), .depth = arguments.number("depth")};
  if (const std::optional<std::string> least = arguments.value("min")) view.least = Amount::parse(*least);
  const Result result = ask(arguments, arguments.inputs, view);
  return print_result(result, arguments, [&](Screen& screen) { print_tree(result, view, screen); });
}

}  // namespace

Command tree_command() {
  return {"tree",
          "INPUT...",
          "Show the call tree, from the roots or from the leaves",
          "  profkit tree --preset system --min 5% run.perf\n"
          "  profkit tree --bottom-up --depth 4 callgrind.out.1234\n",
          {Option::flag("bottom-up", "start from the functions that spend the cost, and show their callers"),
           Option::text("min", "AMOUNT", "leave out what costs less (default: 1%)"),
           Option::number("depth", "show only so many levels"), style_option(), output_option()},
          run_tree};
}

}  // namespace profkit
