#include <fmt/format.h>

#include <cmath>
#include <queue>

#include "formats/views/views.h"
#include "libanalysis/names/short_names.h"
#include "libanalysis/reports/columns.h"
#include "libanalysis/reports/function_graph.h"
#include "libanalysis/support/buckets.h"
#include "libanalysis/support/printable.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

constexpr std::size_t kMostNodes = 50;
constexpr std::size_t kMostEdges = 90;
constexpr double kLeastShare = 0.002;

/// Graphviz gives meaning to backslashes and to character references.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : printable(text))
    result += c == '&' ? "&amp;" : std::string(c == '"' || c == '\\' ? "\\" : "") + c;
  return result;
}

/// In a difference, everything is weighed by its change.
class DotWriter {
 public:
  DotWriter(const Subject& subject, const WriteOptions& options, Output& out)
      : subject_(subject),
        profile_(subject.profile),
        options_(options),
        out_(out),
        metrics_(subject.metrics),
        graph_(profile_, metrics_),
        is_shown_(graph_.costs.front().size()) {
    for (const Groups::Id id : graph_.present) scale_ += std::abs(figure(id, &GroupCost::self));
    scale_ = std::max(scale_, 1.0);
  }

  void write() {
    const std::vector<Groups::Id> nodes = choose_nodes();
    out_ << "digraph calls {\n  graph [fontname=sans, labelloc=t, label=\"" << escaped(title_of(profile_, options_))
         << "\\n"
         << escaped(fmt::format("{}{}, in {} of {}. Dashed: estimated. Dotted: through functions that are left out. {}",
                                is_diff() ? "Change in " : "", subject_.metric_name, nodes.size(),
                                count_of(graph_.present.size(), "function"), join(profile_.metadata.passes, " ")))
         << "\"];\n  node [fontname=sans, shape=box, style=\"filled,rounded\", color=gray60];\n  edge [fontname=sans, "
            "fontsize=10, color=gray35];\n";
    for (const Groups::Id id : nodes) write_node(id);
    for (const Groups::Id id : nodes) is_shown_[id] = !is_stand_in(id);
    write_edges(nodes);
    out_ << "}\n";
  }

 private:
  bool is_diff() const { return subject_.is_diff(); }
  double figure(Groups::Id id, Cost GroupCost::*field) const {
    return static_cast<double>(graph_.costs.back()[id].*field - (is_diff() ? graph_.costs.front()[id].*field : 0));
  }
  double arc_figure(std::size_t row) const {
    return static_cast<double>(graph_.arcs.back()[row].inclusive -
                               (is_diff() ? graph_.arcs.front()[row].inclusive : 0));
  }

  std::string text(double cost, bool is_estimated) const {
    const auto total = static_cast<double>(profile_total_);
    return fmt::format("{}{}{} ({:.1f}%)", is_estimated ? "~" : "", is_diff() && cost > 0 ? "+" : "",
                       in_human_units(cost, metrics_.back().unit), total == 0 ? 0 : 100 * cost / total);
  }

  /// A function says something if it spends cost itself or passes it to more than one other. A mere link in a chain
  /// does not.
  std::vector<Groups::Id> choose_nodes() {
    Column<double, Groups::Id> largest_callee(is_shown_.size());
    for (std::size_t row = 0; row < arcs().size(); ++row) {
      double& largest = largest_callee[arcs()[row].caller];
      if (arcs()[row].caller != arcs()[row].callee) largest = std::max(largest, std::abs(arc_figure(row)));
    }
    constexpr double kLinkWeight = 0.01;  // mere links rank by what passes through them
    const auto interest = [&](Groups::Id id) {
      const double inclusive = std::abs(figure(id, is_stand_in(id) ? &GroupCost::self : &GroupCost::inclusive));
      return std::max(std::abs(figure(id, &GroupCost::self)), inclusive - largest_callee[id]) + kLinkWeight * inclusive;
    };
    std::vector<Groups::Id> nodes = graph_.present;
    std::erase_if(nodes, [&](Groups::Id id) { return is_stand_in(id) && std::abs(figure(id, &GroupCost::self)) == 0; });
    Column<double, Groups::Id> interests(largest_callee.size());
    for (const Groups::Id id : nodes) interests[id] = interest(id);
    std::ranges::stable_sort(nodes, std::greater(), [&](Groups::Id id) { return interests[id]; });
    nodes.resize(std::min(nodes.size(), kMostNodes));
    if (graph_.present.size() > kMostNodes)
      std::erase_if(nodes, [&](Groups::Id id) { return interests[id] < kLeastShare * scale_; });
    for (const Groups::Id id : nodes) is_shown_[id] = true;
    return nodes;
  }

  const std::vector<GroupArc>& arcs() const { return graph_.arcs.back(); }
  /// It is drawn for its own cost, and not as the caller of the visible roots.
  bool is_stand_in(Groups::Id id) const {
    return profile_.symbols.name(static_cast<FunctionId>(id)) == kNoVisibleCallerName;
  }

  void write_node(Groups::Id id) {
    constexpr std::size_t kWidestName = 44;
    const FunctionView function = profile_.symbols.view(static_cast<FunctionId>(id));
    const GroupCost& cost = graph_.costs.back()[id];
    const double self = figure(id, &GroupCost::self);
    const double inclusive = is_stand_in(id) ? self : figure(id, &GroupCost::inclusive);
    const double hue = is_diff() ? (inclusive > 0 ? 0.01 : 0.6) : hue_of(function) / 360.0;
    const std::string object = function.object.empty() ? "" : escaped(base_name(function.object)) + "\\n";
    out_ << fmt::format(
                R"(  n{} [label="{}\n{}{}\nself {}", fontsize={:.0f}, fillcolor="{:.3f} {:.2f} 1"];)", row_of(id),
                escaped(fitted_name(function.name, kWidestName)), object,
                text(inclusive, is_diff() ? cost.is_inclusive_estimated : figures_of(cost).inclusive.is_marked()),
                text(self, is_diff() ? cost.is_self_estimated : figures_of(cost).self.is_marked()),
                10 + 20 * std::sqrt(std::abs(self) / scale_), hue,
                is_diff() ? 0.5 * std::sqrt(std::min(std::abs(inclusive) / scale_, 1.0)) : 0.22)
         << '\n';
  }

  /// The shown caller from which the widest path leads to `callee`, and that width.
  std::optional<std::pair<Groups::Id, double>> nearest_shown_caller(Groups::Id callee, const Buckets& arriving) const {
    std::priority_queue<std::pair<double, Groups::Id>> pending;
    Column<bool, Groups::Id> is_seen(is_shown_.size());
    for (pending.emplace(HUGE_VAL, callee); !pending.empty();) {
      const auto [width, at] = pending.top();
      pending.pop();
      if (at != callee && is_shown_[at]) return std::pair(at, width);
      if (std::exchange(is_seen[at], true)) continue;
      for (const std::uint32_t row : arriving[at]) {
        if (at != callee || !is_shown_[arcs()[row].caller])
          pending.emplace(std::min(width, std::abs(arc_figure(row))), arcs()[row].caller);
      }
    }
    return std::nullopt;
  }

  void write_edges(const std::vector<Groups::Id>& nodes) {
    const Buckets arriving(is_shown_.size(), arcs().size(), [&](std::size_t row) { return arcs()[row].callee; });
    std::vector<std::pair<double, std::uint32_t>> direct;
    for (const Groups::Id callee : nodes) {
      double largest = 0;
      for (const std::uint32_t row : arriving[callee]) {
        if (is_shown_[arcs()[row].caller] && arcs()[row].caller != callee)
          largest = std::max(largest, std::abs(arc_figure(row)));
      }
      for (const std::uint32_t row : arriving[callee]) {
        const double size = std::abs(arc_figure(row));
        const bool counts = graph_.present.size() <= kMostNodes || size >= kLeastShare * scale_;
        if (is_shown_[arcs()[row].caller] && (counts || size == largest))
          direct.emplace_back(size == largest ? -HUGE_VAL : -size, row);
      }
      if (const auto far = nearest_shown_caller(callee, arriving); far && far->second > largest) {
        out_ << fmt::format("  n{} -> n{} [style=dotted, penwidth={:.1f}];\n", row_of(far->first), row_of(callee),
                            pen_for(far->second));
      }
    }
    std::sort(direct.begin(), direct.end());
    direct.resize(std::min(direct.size(), kMostEdges));
    for (const auto& [rank, row] : direct) {
      const GroupArc& arc = arcs()[row];
      out_ << fmt::format(
          "  n{} -> n{} [label=\" {}{}\", penwidth={:.1f}{}];\n", row_of(arc.caller), row_of(arc.callee),
          text(arc_figure(row), arc.is_inclusive_estimated),
          profile_.has_call_counts() && arc.has_calls
              ? (arc.is_estimated || profile_.metadata.provenance.has_estimated_calls ? "\\n ~" : "\\n ") +
                    with_commas(arc.calls) + "×"
              : "",
          pen_for(arc_figure(row)), arc.is_inclusive_estimated ? ", style=dashed" : "");
    }
  }

  double pen_for(double cost) const { return 0.6 + 4 * std::sqrt(std::min(std::abs(cost) / scale_, 1.0)); }

  const Subject& subject_;
  const Profile& profile_;
  const WriteOptions& options_;
  Output& out_;
  std::vector<Metric> metrics_;
  Cost profile_total_ = profile_.whole(metrics_.front());
  FunctionGraph graph_;
  Column<bool, Groups::Id> is_shown_;
  double scale_ = 0;
};

}  // namespace

void write_dot(const Subject& subject, Output& output, const WriteOptions& options) {
  DotWriter(subject, options, output).write();
}

}  // namespace profkit
